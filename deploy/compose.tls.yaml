# Adds HTTPS on port 443, with fullchain.pem and privkey.pem from deploy/tls/.

services:
  web:
    environment:
      HTTPS: "true"

  gateway:
    ports: ["443:8443"]
    volumes:
      - ./nginx/tls.conf:/etc/nginx/site/tls.conf:ro
      - ./tls:/etc/nginx/tls:ro
