#!/usr/bin/env bash
# Runs the database tests on a PostgreSQL server that lives only as long as they.
set -euo pipefail

bin=$(dirname "$(find /usr/lib/postgresql -name initdb | sort -V | tail -n 1)")
folder=$(mktemp -d)
as_owner=()
# The server refuses to run as root.
if [ "$(id -u)" = 0 ]; then
  chown postgres "$folder"
  as_owner=(runuser -u postgres --)
fi
server() { (cd "$folder" && "${as_owner[@]}" "$bin/$1" "${@:2}" >/dev/null); }
trap 'server pg_ctl -D data -m immediate stop || true; rm -rf "$folder"' EXIT

export PGHOST=127.0.0.1 PGUSER=vouch PGDATABASE=postgres PGPASSWORD
PGPASSWORD=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
echo "$PGPASSWORD" >"$folder/password"
server initdb -D data -U vouch --pwfile=password -A scram-sha-256 -E UTF8 \
  --locale=C.UTF-8 --no-sync

export PGPORT
for PGPORT in $(shuf -i 20000-29999 -n 5); do
  options="-h $PGHOST -p $PGPORT -k '' -c fsync=off"
  if server pg_ctl -D data -l log -w -o "$options" start; then
    Rscript tools/test-engine.R postgres
    exit
  fi
done
cat "$folder/log"
exit 1
