FROM node:24-bookworm-slim AS packages
WORKDIR /app
COPY package.json package-lock.json ./
# The optional node-* packages give a checkout its Node 24. This image has the official one.
RUN npm ci --ignore-scripts && rm -rf node_modules/node-linux-* node_modules/.bin/node

FROM packages AS build
ENV NEXT_TELEMETRY_DISABLED=1
COPY . .
RUN npm run build

FROM packages AS runtime-packages
RUN npm pkg delete devDependencies optionalDependencies && npm prune --ignore-scripts

# The demo's shop, for docker-compose.yml.
FROM packages AS workload
COPY dev dev
USER node
CMD ["node", "dev/demo/compose.ts"]

FROM node:24-bookworm-slim AS lagwise
ENV NODE_ENV=production LAGWISE_HOST=0.0.0.0 LAGWISE_PORT=3000 LAGWISE_DATA_DIR=/data
WORKDIR /app
COPY package.json LICENSE ./
COPY --from=runtime-packages /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN install -d -o node -g node /data
# The user `node`, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.LAGWISE_PORT}/healthz`).then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["node", "dist/lagwise.js"]
CMD ["serve"]
