# yaml-language-server: $schema=../dist/config.schema.json
auth: anonymous
agents:
  counter:
    description: Counts words
    module: ./word-count.js
