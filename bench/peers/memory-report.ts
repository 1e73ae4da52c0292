// Loaded into each program that the benchmark starts. Nest takes the usual SIGUSR2 as a request to shut down.
process.on('SIGURG', () => {
  globalThis.gc?.();
  console.log(`memory ${JSON.stringify(process.memoryUsage())}`);
});
