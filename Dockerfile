# The official PostgreSQL image, with ksid installed.
#
#   docker build --build-arg TAG=17-bookworm -t ksid .

ARG TAG=18

FROM postgres:$TAG AS build

# The image sets PG_MAJOR, and its apt sources have the headers of that version.
RUN apt-get update && \
	apt-get install -y --no-install-recommends make gcc libc6-dev "postgresql-server-dev-$PG_MAJOR"

WORKDIR /ksid
COPY Makefile ksid.control ./
COPY scripts/tasks.mk scripts/
COPY sql sql
COPY src src
RUN make -j "$(nproc)" install PG_CONFIG="/usr/lib/postgresql/$PG_MAJOR/bin/pg_config" DESTDIR=/staged

FROM postgres:$TAG
COPY --from=build /staged/ /
