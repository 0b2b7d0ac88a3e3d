package setup

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAnAcceptedAddressIsPlainAndStaysAsItIs(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	typed := rapid.StringMatching(` ?(https?://|HTTPS://)?[a-cA]{1,3}\.[a-c]{1,2}([;'" @?#%*/]|:8443|/api/v3)?[a-c]?/? ?`)
	accepted := 0
	rapid.Check(t, func(t *rapid.T) {
		clean, err := Address{PublicURL: typed.Draw(t, "public"), Enterprise: typed.Draw(t, "enterprise")}.cleaned()
		if err != nil {
			return
		}
		accepted++
		if again, err := clean.cleaned(); err != nil || again != clean || strings.ContainsAny(clean.PublicURL+clean.Enterprise, `;'" @?#%*A`) {
			t.Fatalf("%+v, then %+v, %v", clean, again, err)
		}
	})
	if accepted == 0 {
		t.Error("no address was accepted")
	}
}
