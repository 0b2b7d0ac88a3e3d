package gateway

import (
	"net/netip"
	"slices"
)

var (
	notPublic = prefixes(
		"0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24",
		"192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/3",
		"168.63.129.16/32", // Azure's host services
		"2001::/32",        // Teredo
	)
	// globalUnicast is the only part of IPv6 with public addresses.
	globalUnicast = netip.MustParsePrefix("2000::/3")
	nat64         = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour     = netip.MustParsePrefix("2002::/16")
)

func prefixes(texts ...string) (all []netip.Prefix) {
	for _, text := range texts {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}

// destination is the IPv4 address that an IPv6 one stands for, or else the address itself.
func destination(address netip.Addr) netip.Addr {
	address = address.WithZone("")
	bytes := address.As16()
	switch {
	case nat64.Contains(address):
		return netip.AddrFrom4([4]byte(bytes[12:]))
	case sixToFour.Contains(address):
		return netip.AddrFrom4([4]byte(bytes[2:6]))
	}
	return address.Unmap()
}

// Reachable reports whether an address is public, or within one of the allowed ranges.
func Reachable(address netip.Addr, allowed []netip.Prefix) bool {
	address = destination(address)
	contains := func(prefix netip.Prefix) bool { return prefix.Contains(address) }
	if slices.ContainsFunc(allowed, contains) {
		return true
	}
	return (address.Is4() || contains(globalUnicast)) && !slices.ContainsFunc(notPublic, contains)
}
