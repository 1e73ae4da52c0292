# One image for every app in apps/ and for the nest-a2a command. It runs the sample agent unless given a command.
ARG NODE_VERSION=24

FROM node:${NODE_VERSION}-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

FROM node:${NODE_VERSION}-slim AS runtime-files
WORKDIR /app
COPY --from=build /app/package.json /app/package-lock.json ./
COPY --from=build /app/docker docker
COPY --from=build /app/dist/apps dist/apps
COPY --from=build /app/dist/libs dist/libs
RUN node docker/trim-manifest.js
RUN npm install --ignore-scripts --prefer-offline --no-audit --no-fund

FROM node:${NODE_VERSION}-slim
WORKDIR /app
COPY --from=runtime-files /app ./
RUN npm link --no-audit --no-fund
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000
USER node
EXPOSE 3000
HEALTHCHECK --interval=5s --timeout=5s --start-period=30s CMD ["node", "docker/health-check.js"]
CMD ["node", "dist/apps/sample-agent/src/main.js"]
