import { createServer } from 'node:http';
import { ScriptedModel } from '../../test/support/scripted-model.js';

const model = await ScriptedModel.start(() => ({ tokens: Number(process.env.TOKENS) }));
console.log(model.baseUrl);

// Answers the readiness check.
createServer((_request, response) => response.end()).listen(Number(process.env.PORT), '127.0.0.1');
