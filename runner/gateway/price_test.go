package gateway_test

import (
	"fmt"
	"math"
	"net/http"
	"testing"

	"pilotfish/runner/gateway"
)

func TestCostIsEstimatedUntilTheCLIKnowsIt(t *testing.T) {
	const reply = `data: {"message":{"model":%q,"usage":{"input_tokens":1000000,"cache_read_input_tokens":1000000,` +
		`"cache_creation_input_tokens":2000000,"cache_creation":{"ephemeral_1h_input_tokens":1000000}}}}` + "\n\n" +
		`data: {"usage":{"output_tokens":1000000}}` + "\n\n"
	for model, want := range map[string]float64{
		"claude-opus-5-5":           4 + 0.2 + 5 + 8 + 20,
		"claude-opus-4-1-20250805":  15 + 1.5 + 18.75 + 30 + 75,
		"claude-haiku-4-5-20251001": 1 + 0.1 + 1.25 + 2 + 5,
		"unlisted":                  10 + 1 + 12.5 + 20 + 50,
	} {
		provider := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, reply, model) })
		f := start(t, gateway.Options{Runtime: claude(provider)})
		costs := func(want float64) {
			t.Helper()
			if got := f.Usage().CostUSD; math.Abs(got-want) > 1e-9 {
				t.Errorf("%s: $%v, want $%v", model, got, want)
			}
		}
		f.infer(200, "usage", messages, "{}")
		costs(want)
		known := f.Usage().Tokens()
		f.Reprice(known, 1)
		costs(1)
		// A call that the CLI does not know of keeps its estimate.
		f.infer(200, "usage", messages, "{}")
		costs(1 + want)
		f.Reprice(known, 2)
		costs(2 + want)

		f = start(t, gateway.Options{Runtime: codex(provider)})
		f.infer(200, "usage", responses, unstored)
		costs(0)
	}
}
