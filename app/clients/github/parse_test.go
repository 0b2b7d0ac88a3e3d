package github

import (
	"bytes"
	"flag"
	"net/url"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAttachmentsOnGitHubCom(t *testing.T) {
	const (
		id       = "0b1c2d3e-aaaa-4bbb-8ccc-123456789abc"
		original = "https://github.com/user-attachments/assets/" + id
		signed   = "https://private-user-images.githubusercontent.com/1/22-" + id + ".png?jwt=e"
		file     = "https://github.com/acme/app/files/7/" + id + ".log"
	)
	a := &App{site: SiteAt(""), web: &url.URL{Scheme: "https", Host: "github.com"}}
	text := renderedText{Markdown: "![](" + original + ") " + file, HTML: `<a href="` + signed + `"><img src="` + signed + `"></a>`}
	for _, link := range []string{
		file, "https://github.com/acme/app/issues/1", "https://camo.githubusercontent.com/a", "http://user-images.githubusercontent.com/1/a.png",
		"https://github.com.example.com/user-attachments/assets/1", "https://github.com/user-attachments/assets/../../login",
	} {
		text.HTML += `<a href="` + link + `">link</a>`
	}
	if got := a.attachments(text); !slices.Equal(got, []Attachment{{original, signed}, {file, file}}) {
		t.Errorf("got %v", got)
	}
}

func TestTailIsTheEndWhateverTheWrites(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		end, all := tail{size: rapid.IntRange(0, 40).Draw(t, "size")}, []byte{}
		for _, p := range rapid.SliceOf(rapid.SliceOf(rapid.Byte())).Draw(t, "writes") {
			_, _ = end.Write(p)
			all = append(all, p...)
		}
		if !bytes.Equal(end.kept.Bytes(), all[max(0, len(all)-end.size):]) {
			t.Fatalf("kept %q of %q", end.kept.Bytes(), all)
		}
	})
}
