# Node 24's JSON.parse can misread an escaped key: see docs/install.md.
ARG NODE_IMAGE=node:22-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY scripts scripts
COPY proto proto
COPY workers workers
COPY src src
RUN npm run build
RUN npm ci --ignore-scripts --omit=dev

FROM ${NODE_IMAGE}
ENV NODE_ENV=production
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json LICENSE ./
COPY deploy/openshift deploy/openshift
COPY templates templates
# A number, so that the kubelet can tell that it is not root.
USER 1000:1000
EXPOSE 8443 8080
ENTRYPOINT ["node", "/app/dist/src/commands/main.js"]
CMD ["--help"]
