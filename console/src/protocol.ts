export * from '../../libs/protocol/src/browser.js';
