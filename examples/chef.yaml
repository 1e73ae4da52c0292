# yaml-language-server: $schema=../dist/config.schema.json
auth: anonymous
singleUser: true
agents:
  chef:
    description: Helps with cooking
    model:
      provider: ollama
      name: ${MODEL:-llama3.2}
      baseUrl: ${OLLAMA_URL:-http://127.0.0.1:11434}
    router: true
    skills:
      advice:
        description: Answers questions about techniques and ingredients
        instructions: You are a patient chef. If the answer depends on the cook's diet or equipment, ask.
        askUser: true
      recipe:
        description: Writes a recipe for a dish
        instructions: Write a recipe that a home cook can follow.
        output:
          type: object
          properties:
            title: { type: string }
            ingredients: { type: array, items: { type: string } }
            steps: { type: array, items: { type: string } }
          required: [title, ingredients, steps]
