# yaml-language-server: $schema=../dist/config.schema.json
auth: anonymous
singleUser: true
agents:
  echo:
    description: Returns what it is sent
    echo: true
