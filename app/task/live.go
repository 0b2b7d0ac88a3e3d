package task

import (
	"fmt"
	"strings"
)

// LiveFile is all that a live check writes.
const LiveFile = "pilotfish-live-check.txt"

const liveMarker = "<!-- pilotfish:live "

// LiveCheck is one `pilotfish doctor --live`. The command registers its Key, and then opens an issue that starts with its Marker.
type LiveCheck struct {
	RepoID int64
	// Token is random, and unknown to anybody until the issue exists.
	Token, Login, Agent string
}

// Key names the registration and the Run. It has every field, so an altered Marker finds nothing.
func (c LiveCheck) Key() string {
	return fmt.Sprintf("live:%d %s %s %s", c.RepoID, c.Token, c.Login, c.Agent)
}

// Marker is the first line of the check's issue.
func (c LiveCheck) Marker() string {
	return fmt.Sprintf("%s%s %s %s -->", liveMarker, c.Token, c.Login, c.Agent)
}

// ReadLiveCheck gives the check that an issue's body claims to be.
func ReadLiveCheck(repoID int64, body string) (_ LiveCheck, claimed bool) {
	rest, marked := strings.CutPrefix(body, liveMarker)
	if !marked {
		return LiveCheck{}, false
	}
	rest, _, ended := strings.Cut(rest, " -->")
	if fields := strings.SplitN(rest, " ", 4); ended && len(fields) == 3 {
		return LiveCheck{RepoID: repoID, Token: fields[0], Login: fields[1], Agent: fields[2]}, true
	}
	return LiveCheck{}, false
}

// IsLiveFile reports whether a verified Change is one commit that writes one line to LiveFile.
func (c *Change) IsLiveFile() bool {
	return c.Subject != "" && c.Stat.FileCount == 1 && c.Stat.Added == 1 && c.Stat.Files[0].Path == LiveFile
}
