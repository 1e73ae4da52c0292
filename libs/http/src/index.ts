export { runBeforeApp, type Middleware } from './before-app.js';
