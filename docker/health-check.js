// The slim Node image has neither curl nor wget.
const response = await fetch(`http://127.0.0.1:${process.env.PORT}/health/ready`);
process.exit(response.ok ? 0 : 1);
