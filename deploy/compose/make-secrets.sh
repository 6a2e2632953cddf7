#!/bin/sh
# Gives Grafana and each user in the broker's ACL a random password. Existing ones are kept.
set -eu
cd "$(dirname "$0")"

# The containers' users must read the files, so it is the top folder that keeps others out.
umask 022
mkdir -p secrets/mqtt
chmod 700 secrets

for name in grafana $(sed -n 's|^user |mqtt/|p' ../mosquitto/acl); do
    if [ ! -s "secrets/$name" ]; then
        od -An -N18 -tx1 /dev/urandom | tr -d ' \n' >"secrets/$name"
        echo "wrote secrets/$name"
    fi
done
