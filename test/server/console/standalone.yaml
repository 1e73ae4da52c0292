auth: anonymous
console:
  operator:
    tokens:
      olga: ${OLGA_TOKEN}
agents:
  parrot:
    description: Repeats what it hears
    echo: true
