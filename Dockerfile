FROM node:24-slim
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --omit=dev --ignore-scripts && npm cache clean --force
COPY bin bin
COPY src src
COPY manifest.yml .env.example ./
RUN ln -s /app/bin/countersign.js /usr/local/bin/countersign && install -d -m 700 -o 1000 -g 1000 cache

# By number, so that Kubernetes can tell that it is not root. This is the base image's `node` user.
USER 1000:1000
WORKDIR /config
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000 REQUIRE_REDIS_URL=1

# The first run caches the code, so that no container has to.
ENV COUNTERSIGN_CACHE=/app/cache
RUN countersign --help

EXPOSE 3000
ENTRYPOINT ["countersign"]
CMD ["start"]
