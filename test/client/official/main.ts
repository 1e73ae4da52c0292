import express from 'express';
import { v0_3Agent } from './v0_3.js';
import { v1Agent } from './v1.js';

const port = Number(process.env.PORT);
const url = `http://127.0.0.1:${port}`;

express()
  .get('/health/ready', (_request, response) => response.end())
  .use('/v1', v1Agent(`${url}/v1`))
  .use('/no-streams', v1Agent(`${url}/no-streams`, false))
  .use('/v0.3', v0_3Agent(`${url}/v0.3`))
  .listen(port, '127.0.0.1');
