import { expect, it } from 'vitest';
import express from 'express';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { keepShapesStable } from './express-shapes.js';

it('assumes that Express adds no field to a request or a response but those that are declared for it', async () => {
  const fieldsOf = (...objects: object[]) => objects.flatMap((object) => Reflect.ownKeys(object));
  let declared: PropertyKey[] = [];
  const app = express().post('/', (request, response) => {
    const added = fieldsOf(request, response.status(201)).filter((field) => !declared.includes(field));
    response.json(added.map(String));
  });
  const server = createServer((request, response) => {
    declared = fieldsOf(request, response);
    app(request, response);
  });
  keepShapesStable(server, () => true);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const post = async () =>
    (await fetch(`http://127.0.0.1:${(server.address() as AddressInfo).port}`, { method: 'POST' })).json();
  try {
    // The router's symbols are learnt from the first request.
    await post();
    expect(await post()).toEqual([]);
  } finally {
    server.close();
  }
});
