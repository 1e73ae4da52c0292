import { setFlagsFromString } from 'node:v8';
import './idle-connections.js';

// Optimising the embedded database's WebAssembly costs about as much as all that a test then does with it.
setFlagsFromString('--no-wasm-dynamic-tiering');
setFlagsFromString('--no-wasm-tier-up');
