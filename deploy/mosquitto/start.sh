#!/bin/sh
# Starts the broker with a login for each file in /mosquitto/users, which holds its password.
set -eu
umask 077

for file in /mosquitto/users/*; do
    password=$(cat "$file")
    printf '%s:%s\n' "${file##*/}" "$password"
done >/mosquitto/data/passwords
mosquitto_passwd -U /mosquitto/data/passwords

exec mosquitto -c /mosquitto/config/mosquitto.conf
