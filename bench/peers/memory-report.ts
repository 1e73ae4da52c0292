// Loaded into each program that the benchmark starts.
process.on('SIGUSR2', () => {
  globalThis.gc?.();
  console.log(`memory ${JSON.stringify(process.memoryUsage())}`);
});
