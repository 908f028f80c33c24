# From the top of the checkout: docker build -f deploy/Dockerfile -t thumbsite .

FROM python:3.11-slim-bookworm AS build
RUN apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev libmariadb-dev pkg-config
RUN python -m venv /opt/thumbsite
WORKDIR /source
COPY requirements.txt .
RUN /opt/thumbsite/bin/pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN /opt/thumbsite/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libmariadb3 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home thumbsite
COPY --from=build /opt/thumbsite /opt/thumbsite
ENV PATH=/opt/thumbsite/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/thumbsite
EXPOSE 8000
CMD ["thumbsite", "serve", "--host=0.0.0.0", "--port=8000"]
