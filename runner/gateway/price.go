package gateway

import "regexp"

// price is in US dollars for a million tokens.
type price struct{ input, cacheRead, output float64 }

// listPrices are Anthropic's. The first match counts.
var listPrices = []struct {
	model *regexp.Regexp
	price price
}{
	{regexp.MustCompile(`opus-5-5`), price{4, 0.2, 20}},
	{regexp.MustCompile(`opus-4-(0|1|2025)`), price{15, 1.5, 75}},
	{regexp.MustCompile(`opus`), price{5, 0.5, 25}},
	{regexp.MustCompile(`sonnet-5`), price{2, 0.2, 10}},
	{regexp.MustCompile(`sonnet`), price{3, 0.3, 15}},
	{regexp.MustCompile(`haiku`), price{1, 0.1, 5}},
}

// cost estimates a reply of Anthropic's. A model that is not listed is priced as the dearest one on sale.
func (t tokens) cost() float64 {
	p := price{10, 1, 50}
	for _, listed := range listPrices {
		if listed.model.MatchString(t.model) {
			p = listed.price
			break
		}
	}
	// Writing to the cache costs a quarter more than input, or double if it is kept for an hour.
	input := float64(t.Input) + 1.25*float64(t.CacheWrite) + 0.75*float64(t.Written.ForAnHour)
	return (input*p.input + float64(t.CacheRead)*p.cacheRead + float64(t.Output)*p.output) / 1e6
}
