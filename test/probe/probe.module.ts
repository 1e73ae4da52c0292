import { Module } from '@nestjs/common';
import { A2aHealthController, A2aModule, optionsFromEnvironment } from 'nest-a2a';
import { A2aGrpcModule } from 'nest-a2a/grpc';
import { ProbeSkills } from './probe.skills.js';

const { GRPC_PORT } = process.env;

@Module({
  imports: [
    A2aModule.forRoot({
      agent: { name: 'Probe', description: 'An agent with predictable skills, for tests and benchmarks' },
      agents: [{ id: 'shouter', name: 'Shouter', description: 'A second agent in the same service' }],
      auth: 'anonymous',
      path: '/',
      console: true,
      metrics: true,
      ...optionsFromEnvironment(),
    }),
    ...(GRPC_PORT ? [A2aGrpcModule.forRoot({ port: Number(GRPC_PORT) })] : []),
  ],
  controllers: [A2aHealthController],
  providers: [ProbeSkills],
})
export class ProbeModule {}
