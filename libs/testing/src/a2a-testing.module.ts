import { Module, type DynamicModule } from '@nestjs/common';
import { A2aModule, type A2aModuleOptions } from 'nest-a2a';

/** Stands in for the application's `A2aModule.forRoot()`, in a test of a few providers. */
@Module({})
export class A2aTestingModule {
  static forRoot(options: Partial<A2aModuleOptions> = {}): DynamicModule {
    return A2aModule.forRoot({
      agent: { name: 'Test agent', description: 'The skills under test' },
      auth: 'anonymous',
      database: { embedded: 'memory://' },
      secret: false,
      ...options,
    });
  }
}
