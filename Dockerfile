ARG BASE=node:22-bookworm-slim

FROM $BASE AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json tsconfig.build.json ./
COPY src src
COPY scripts scripts
COPY web web
RUN npm run build
# The package leaves onnxruntime-node to its users, but the image has it, with the binaries for its own platform.
RUN npm pkg set "dependencies.onnxruntime-node=$(node -p "require('onnxruntime-node/package.json').version")" \
  && npm pkg delete devDependencies.onnxruntime-node peerDependencies peerDependenciesMeta \
  && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
  && find node_modules/onnxruntime-node/bin -mindepth 3 -maxdepth 3 ! -path "*/linux/$(node -p process.arch)" -exec rm -r {} +
COPY LICENSE ./
COPY models models
COPY samples samples
# COPY keeps the checkout's modes, and under a strict umask only root could read these.
RUN rm -rf src scripts web tsconfig*.json node_modules/@libsql/*-musl && chmod -R a+rX . && chmod a+x dist/cli/main.js

FROM $BASE
RUN apt-get update && apt-get install -y --no-install-recommends ffmpeg tini && rm -rf /var/lib/apt/lists/*
COPY --from=build /app /app
# A new volume takes the owner of the folder that it is mounted on. /shared is for a cluster's audio.
RUN ln -s /app/dist/cli/main.js /usr/local/bin/whospoke && install -d -m 700 -o node -g node /data /shared
WORKDIR /app
# The container's own loopback cannot be published, so the service starts only with WHOSPOKE_API_KEYS set.
ENV NODE_ENV=production WHOSPOKE_HOST=0.0.0.0 WHOSPOKE_PORT=8080 WHOSPOKE_DATA_DIR=/data WHOSPOKE_MODEL_DIR=/data/pretrained
VOLUME /data
# The user node, by number, which Kubernetes needs for runAsNonRoot.
USER 1000:1000
EXPOSE 8080
HEALTHCHECK --interval=10s --start-period=30s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.WHOSPOKE_PORT}/healthz`).then((r) => process.exit(r.ok ? 0 : 1))"]
# A canceled job orphans its ffmpeg, and Node as process 1 would leave each as a zombie.
ENTRYPOINT ["tini", "-s", "--", "whospoke"]
CMD ["serve"]
