package agents_test

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"pilotfish/agents"
)

func TestReadLinesWhateverTheEndings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := append(rapid.SliceOf(rapid.StringMatching(`[^\r\n]*`)).Draw(t, "lines"), "last")
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		text := strings.Join(want, ending) + rapid.SampledFrom([]string{"", ending}).Draw(t, "end")
		var got []string
		err := agents.ReadLines(iotest.OneByteReader(strings.NewReader(text)), func(line []byte) { got = append(got, string(line)) })
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestReadLinesBoundsAnEndlessLine(t *testing.T) {
	const size = 16 * agents.MaxLine
	broken := errors.New("broken pipe")
	var before, after runtime.MemStats
	var lengths []int
	runtime.ReadMemStats(&before)
	err := agents.ReadLines(io.MultiReader(io.LimitReader(endless{}, size), strings.NewReader("\nnext"), iotest.ErrReader(broken)), func(line []byte) {
		lengths = append(lengths, len(line))
		if len(lengths) == 1 && !strings.Contains(agents.Unreadable(line)[0].Text, "more than 32 MiB") {
			t.Error("the Trace does not say that a step is missing")
		}
	})
	runtime.ReadMemStats(&after)
	if !errors.Is(err, broken) || !slices.Equal(lengths, []int{agents.MaxLine, len("next")}) {
		t.Errorf("got lines of %v bytes, and %v", lengths, err)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size/2 {
		t.Errorf("allocated %d bytes", allocated)
	}
}

func TestLastWordsAreFewAndNeverCut(t *testing.T) {
	var words agents.LastWords
	words.Add([]byte("forgotten"))
	for range 100 {
		words.Add([]byte(strings.Repeat("secret", 1000)))
	}
	words.Add([]byte("out of disk"))
	failure := words.ExitFailure("claude", false, 1)
	if !strings.HasSuffix(failure, "out of disk") || strings.Contains(failure, "secret") || strings.Contains(failure, "forgotten") {
		t.Error(failure)
	}
}
