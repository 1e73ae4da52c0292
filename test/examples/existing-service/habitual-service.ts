// A service with every habit at once. It is a program of its own, with the main.ts that such a service has.
import fastifyCompress from '@fastify/compress';
import fastifyHelmet from '@fastify/helmet';
import {
  Body,
  Catch,
  Controller,
  Get,
  HttpException,
  Module,
  Post,
  UseGuards,
  ValidationPipe,
  VersioningType,
  type ArgumentsHost,
  type CallHandler,
  type ExecutionContext,
} from '@nestjs/common';
import { APP_GUARD, NestFactory } from '@nestjs/core';
import { ExpressAdapter } from '@nestjs/platform-express';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { DocumentBuilder, SwaggerModule } from '@nestjs/swagger';
import { days, Throttle, ThrottlerGuard, ThrottlerModule } from '@nestjs/throttler';
import { IsString } from 'class-validator';
import compression from 'compression';
import helmet from 'helmet';
import { A2aModule, AgentSkill, optionsFromEnvironment } from 'nest-a2a';
import { A2aListenerModule } from 'nest-a2a/listener';
import { EventEmitter, once } from 'node:events';
import { map } from 'rxjs';
import { JwtAuthGuard, JwtStrategy, Public, type User } from './app-auth.js';
import { RefundSkills } from './refund.skills.js';

class NoteDto {
  @IsString() text!: string;
}

@Controller('notes')
class NotesController {
  @Get()
  @Public()
  list() {
    return ['x'.repeat(5000)];
  }

  @Post()
  create(@Body() note: NoteDto) {
    return note;
  }
}

class OtherSkills {
  private readonly events = new EventEmitter();

  @AgentSkill({ id: 'echo', description: 'Repeats the text', default: true })
  echo(text: string) {
    this.events.emit(text);
    return text;
  }

  @AgentSkill({ id: 'slow', description: 'Goes on when its text is echoed' })
  async *slow(text: string) {
    const echoed = once(this.events, text);
    yield 'first';
    yield await echoed.then(() => 'second');
  }

  @AgentSkill({ id: 'limited', description: 'Takes one message a day' })
  @UseGuards(ThrottlerGuard)
  @Throttle({ default: { limit: 1, ttl: days(1) } })
  limited() {}
}

const envelopeInterceptor = {
  intercept: (context: ExecutionContext, next: CallHandler) =>
    next.handle().pipe(
      map((data) => {
        context.switchToHttp().getResponse().header('x-timing', 'done');
        return { data };
      }),
    ),
};

@Catch()
class EverythingFilter {
  catch(error: unknown, host: ArgumentsHost) {
    const status = error instanceof HttpException ? error.getStatus() : 500;
    host.switchToHttp().getResponse().status(status).send({ oops: status });
  }
}

const getTracker = (request: { user?: User }) => request.user?.username ?? 'nobody';
const limit = (context: ExecutionContext) => (getTracker(context.getArgByIndex(0)) === 'greedy' ? 1 : 1000);

@Module({
  imports: [
    ThrottlerModule.forRoot([{ ttl: days(1), limit, getTracker }]),
    A2aModule.forRoot({
      agent: { name: 'Billing', description: 'Answers invoice questions' },
      auth: { caller: ({ user }: { user: User }) => ({ id: user.userId, claims: { ...user } }) },
      ...optionsFromEnvironment(),
    }),
    A2aListenerModule.forRoot({ url: 'http://127.0.0.1/notify', agents: { peer: { unsigned: true, token: 'token' } } }),
  ],
  controllers: [NotesController],
  providers: [
    JwtStrategy,
    { provide: APP_GUARD, useClass: JwtAuthGuard },
    { provide: APP_GUARD, useClass: ThrottlerGuard },
    RefundSkills,
    OtherSkills,
  ],
})
class ServiceModule {}

const adapter = process.env.PROBE_ADAPTER === 'fastify' ? new FastifyAdapter() : new ExpressAdapter();
const app = await NestFactory.create(ServiceModule, adapter, { logger: ['warn', 'error'] });
app.setGlobalPrefix('api').enableVersioning({ type: VersioningType.URI, defaultVersion: '1' });
app.useGlobalPipes(new ValidationPipe({ whitelist: true, forbidNonWhitelisted: true, validateCustomDecorators: true }));
app.useGlobalInterceptors(envelopeInterceptor).useGlobalFilters(new EverythingFilter());
app.enableCors({ origin: ['https://shop.example'] });
if (adapter instanceof FastifyAdapter) {
  await adapter.getInstance().register(fastifyHelmet).register(fastifyCompress, { threshold: 0 });
} else {
  app.use(helmet(), compression({ threshold: 0 }));
}
SwaggerModule.setup('docs', app, () => SwaggerModule.createDocument(app, new DocumentBuilder().build()));
await app.listen(Number(process.env.PORT), '127.0.0.1');
