// Loaded into each program that the benchmark starts. Nest takes the usual SIGUSR2 as a request to shut down.
process.on('SIGURG', () => {
  globalThis.gc?.();
  // Buffers are freed a moment after the collection that finds them dead.
  setTimeout(() => {
    globalThis.gc?.();
    console.log(
      `memory ${JSON.stringify({ ...process.memoryUsage(), peakRss: process.resourceUsage().maxRSS * 1024 })}`,
    );
  }, 500);
});
