// Runs before each test file, which shares its packages with the files that its worker ran before.
import { defaultMetadataStorage } from 'class-transformer/cjs/storage.js';
import { vi } from 'vitest';
import './idle-connections.js';

// The project's own modules are loaded afresh.
vi.resetModules();
vi.useRealTimers();
// Decorated classes are looked up by name, so those of earlier files must be forgotten.
Object.assign(defaultMetadataStorage, Reflect.construct(defaultMetadataStorage.constructor, []));
