#!/usr/bin/env bash
# A second checkout gets its results from a real nginx, over HTTP and HTTPS, and makes the same bytes.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_packages nginx-light openssl python3

cp -r testdata/courtyard "$scratch/first"
cp -r testdata/courtyard "$scratch/second"
cd "$scratch"
mkdir store
read -r port secure_port < <(python3 -c '
import socket
print(*(server.getsockname()[1] for server in [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]))')
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=cache -keyout key.pem -out cert.pem \
  -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE 2>/dev/null
echo 'farm:{PLAIN}open sesame' >passwords
cat >nginx.conf <<CONFIGURATION
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log access.log;
  client_body_temp_path uploads;
  proxy_temp_path uploads; fastcgi_temp_path uploads; uwsgi_temp_path uploads; scgi_temp_path uploads;
  server {
    listen 127.0.0.1:$port;
    listen 127.0.0.1:$secure_port ssl;
    ssl_certificate cert.pem;
    ssl_certificate_key key.pem;
    location /team/ {
      root store;
      dav_methods PUT;
      create_full_put_path on;
      client_max_body_size 0;
      limit_except GET { auth_basic team; auth_basic_user_file passwords; }
    }
  }
}
CONFIGURATION
nginx -p "$scratch" -c nginx.conf -e error.log &
nginx=$!
trap 'kill "$nginx"; clean_up' EXIT
for _ in {1..100}; do [ -s nginx.pid ] || sleep 0.05; done
[ -s nginx.pid ] || fail "nginx did not start: $(cat error.log)"

# cook CHECKOUT FOLDER WORDS FLAGS…: it must print WORDS, and make the bytes that no cache does.
cook() {
  local checkout=$1 folder=$2 words=$3
  shift 3
  "$SCENEKEEP" pack "$checkout" out.skpack --overwrite --target desktop --cache "$folder" "$@" >printed 2>&1 || fail "$(cat printed)"
  grep -qE "$words" printed || fail "with $*, it did not print '$words': $(cat printed)"
  if grep -q sesame printed; then fail "it printed the password"; fi
  cmp cold.skpack out.skpack
}

"$SCENEKEEP" pack first cold.skpack --target desktop --no-cache >/dev/null 2>&1
url=http://127.0.0.1:$port/team
cook first one 'Results: 0 cached' --cache "$url"
if grep -q PUT access.log; then fail "it uploaded unasked"; fi
cook first one "can't upload .* 401" --cache "http://farm:sesame@127.0.0.1:$port/team" --cache-upload
cook first one ' 0 encoded' --cache "http://farm:open%20sesame@127.0.0.1:$port/team" --cache-upload
cook second two 'Results: [1-9][0-9]* cached, 0 encoded' --cache "$url"
SSL_CERT_FILE=cert.pem cook second three ' 0 encoded' --cache "https://127.0.0.1:$secure_port/team"
cook second four "can't read .* certificate" --cache "https://127.0.0.1:$secure_port/team"
for entry in store/team/cas/*; do printf x | dd of="$entry" bs=1 seek=100 conv=notrunc status=none; done
cook second five 'an entry is damaged' --cache "$url"
echo "A second checkout got every result from nginx, and no damaged one."
