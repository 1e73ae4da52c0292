import { A2aError, dialectFor } from '@a2a/protocol';
import { Get, Req, Res } from '@nestjs/common';
import { BindingSettings } from '../bindings.settings.js';
import { BindingController } from '../http/binding-controller.decorator.js';
import { HttpExchange, type AppRequest, type AppResponse } from '../http/http-exchange.js';
import { HttpGate } from '../http/http-gate.js';
import { isUpgrade } from '../platform/upgrades.js';
import { WebSocketGateway } from './websocket.gateway.js';

/** Decides on a WebSocket handshake, which has come through the app's middleware and guards like any request. */
@BindingController('webSocket')
export class WebSocketController {
  constructor(
    private readonly settings: BindingSettings,
    private readonly gate: HttpGate,
    private readonly gateway: WebSocketGateway,
  ) {}

  @Get('ws')
  async connect(@Req() request: AppRequest, @Res() response: AppResponse): Promise<void> {
    const exchange = new HttpExchange(request, response);
    try {
      this.assertAllowedOrigin(exchange);
      const origin = await this.gate.admit(exchange, WebSocketController, 'connect');
      if (!isUpgrade(exchange.incoming)) throw new A2aError('INVALID_REQUEST', 'This endpoint takes only WebSockets');
      const { version } = exchange;
      await this.gateway.accept(exchange, origin, version && dialectFor(version, this.settings.versions).version);
    } catch (thrown) {
      this.gate.refuse(exchange, thrown);
    }
  }

  /** Browsers let any page open a WebSocket, with the visitor's cookies and from inside the visitor's network. */
  private assertAllowedOrigin(exchange: HttpExchange): void {
    const origin = exchange.header('origin');
    if (origin === undefined) return;
    const { publicUrl, bindings } = this.settings;
    const listed = typeof bindings.webSocket === 'object' ? bindings.webSocket.origins : [];
    // By host alone, since the scheme is unknown behind a proxy that ends TLS.
    const isOwn = URL.canParse(origin) && new URL(origin).host === exchange.request.host;
    if (isOwn || listed.includes(origin) || (publicUrl && new URL(publicUrl).origin === origin)) return;
    throw new A2aError('PERMISSION_DENIED', 'Pages of this origin may not connect');
  }
}
