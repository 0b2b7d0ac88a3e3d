package gateway_test

import (
	"net/netip"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pilotfish/runner/gateway"
	"pilotfish/runner/protocol"
)

func TestReachable(t *testing.T) {
	allowed := []netip.Prefix{netip.MustParsePrefix("10.20.0.0/16"), netip.MustParsePrefix("fd12::/16")}
	for want, addresses := range map[bool]string{
		true: "192.0.2.1 172.32.0.1 100.128.0.1 2001:db8::1 10.20.3.4 ::ffff:10.20.3.4 fd12::1",
		false: `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.2 169.254.169.254 172.31.0.1 192.168.1.1 224.0.0.1 255.255.255.255
			:: ::1 ::10.0.0.1 fe80::1%eth0 fec0::1 fd00::1 ff02::1 64:ff9b:1::1 2001::1 ::ffff:127.0.0.1 64:ff9b::a00:1 2002:7f00:1::`,
	} {
		for _, address := range strings.Fields(addresses) {
			if gateway.Reachable(netip.MustParseAddr(address), allowed) != want {
				t.Errorf("%s: want %v", address, want)
			}
		}
	}
}

func TestEveryFormOfAnAddressIsJudgedAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := [4]byte(rapid.SliceOfN(rapid.Byte(), 4, 4).Draw(t, "address"))
		for _, form := range [][16]byte{
			netip.AddrFrom4(b).As16(), {1: 0x64, 0xff, 0x9b, 12: b[0], b[1], b[2], b[3]}, {0x20, 0x02, b[0], b[1], b[2], b[3], 15: 1},
		} {
			if gateway.Reachable(netip.AddrFrom16(form), loopback) != gateway.Reachable(netip.AddrFrom4(b), loopback) {
				t.Fatal(netip.AddrFrom16(form))
			}
		}
	})
}

func host(t *testing.T, text string) protocol.Host {
	t.Helper()
	parsed, err := protocol.ParseHost(text)
	if err != nil {
		t.Fatal(text, err)
	}
	return parsed
}

func TestHostRules(t *testing.T) {
	for _, test := range []struct{ rule, covered, others string }{
		{"Example.com", "example.com:443 EXAMPLE.COM.:80", "example.com:22 a.example.com:443 example.com.test:443"},
		{"*.example.com", "a.example.com:443 a.b.example.com:80", "example.com:443 badexample.com:443 *.example.com:443"},
		{"example.com:8443", "example.com:8443", "example.com:443"},
		{"2001:db8::1", "[2001:DB8:0::1]:443", "[2001:db8::2]:443"},
		{"*.1", "", "192.0.2.1:443"},
	} {
		for want, targets := range map[bool]string{true: test.covered, false: test.others} {
			for _, target := range strings.Fields(targets) {
				if host(t, test.rule).Covers(host(t, target)) != want {
					t.Errorf("%s, %s: want %v", test.rule, target, want)
				}
			}
		}
	}
}
