# yaml-language-server: $schema=../dist/config.schema.json
auth: anonymous
singleUser: true
agents:
  pirate:
    description: Talks like a pirate
    instructions: Answer as a pirate would.
    model:
      provider: ollama
      name: ${MODEL:-llama3.2}
      baseUrl: ${OLLAMA_URL:-http://127.0.0.1:11434}
