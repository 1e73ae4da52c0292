# yaml-language-server: $schema=../dist/config.schema.json
auth: anonymous
singleUser: true
agents:
  researcher:
    description: Answers from documents, with their sources
    instructions: Find and read the resources that bear on the question before you answer, and name those you used.
    model:
      provider: ollama
      name: ${MODEL:-llama3.2}
      baseUrl: ${OLLAMA_URL:-http://127.0.0.1:11434}
    durable: true
    mcp:
      # MCP's demonstration server, whose resources are its own manual. Put your search or file server here.
      library:
        command: npx
        args: [--yes, '@modelcontextprotocol/server-everything']
        tools: [list_resources, read_resource, get-sum]
