FROM node:22-slim
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --omit=dev && npm cache clean --force
COPY bin bin
COPY src src
COPY manifest.yml .env.example ./
USER node
ENV HOST=0.0.0.0 PORT=3000
ENTRYPOINT ["node", "/app/bin/countersign.js"]
CMD ["start", "--config", "/config/countersign.yml"]
