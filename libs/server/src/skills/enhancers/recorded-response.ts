/** Takes the place of Express's response or Fastify's reply, so that an enhancer written for either can be used. */
export class RecordedResponse {
  statusCode = 200;
  headersSent = false;
  body?: unknown;

  get raw(): this {
    return this;
  }

  status(statusCode: number): this {
    this.statusCode = statusCode;
    return this;
  }

  code(statusCode: number): this {
    return this.status(statusCode);
  }

  send(body?: unknown): this {
    this.headersSent = true;
    this.body = body;
    return this;
  }

  json(body?: unknown): this {
    return this.send(body);
  }

  header(): this {
    return this;
  }

  setHeader(): this {
    return this;
  }

  getHeader(): undefined {
    return undefined;
  }
}
