package automation

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"pilotfish/app/config"
	"pilotfish/app/markdown"
	"pilotfish/app/store"
	"pilotfish/app/store/jobs"
	"pilotfish/app/task"
	"pilotfish/templates"
)

// ErrFlood means that nothing was stored, because the integration is at its limit.
var ErrFlood = errors.New("this integration is at its max_per_hour, for the last hour or in unfinished launches; send the event again later")

// Receive stores an authenticated event with its job, and says so. An event that cannot be
// launched gives a task.Refusal, and is stored with that as its outcome.
func (a Automation) Receive(ctx context.Context, in *config.Integration, headerID string, body []byte) (outcome string, err error) {
	// A refused event does not use up its id, so that it can be put right and sent again.
	d := delivery(FromIntegration, in.Name, in.Errand, rand.Text())
	id, inputs, refusal := a.read(in, headerID, body)
	var tell jobs.Tell
	if refusal != "" {
		d.Outcome, tell = turnDown(FromIntegration, in.Name, in.Errand, refusal)
	} else {
		if id != "" {
			d = delivery(FromIntegration, in.Name, in.Errand, digest(id))
		}
		payload, err := json.Marshal(inputs)
		if err != nil {
			return "", err
		}
		d.Payload = string(payload)
	}
	err = a.Store.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Serialize("integration:" + in.Name); err != nil {
			return err
		}
		if repeated, err := tx.Received(d.Source, d.GUID); repeated || err != nil {
			outcome = "ignored: already received"
			return err
		}
		if err := admit(tx, in); err != nil {
			return err
		}
		if outcome = "stored"; refusal != "" {
			tx.Enqueue(tell)
		}
		_, err := tx.Receive(d)
		return err
	})
	if err == nil && refusal != "" {
		return "", refusal
	}
	return outcome, err
}

// admit also bounds the unfinished launches, which would pile up behind a daily cap or an outage.
func admit(tx *store.Tx, in *config.Integration) error {
	recent, err := tx.ReceivedSince(FromIntegration, in.Name, store.Now().Add(-time.Hour))
	if err != nil {
		return err
	}
	unfinished, err := tx.Unfinished(FromIntegration, in.Name)
	if err == nil && max(recent, unfinished) >= int64(in.MaxPerHour) {
		return ErrFlood
	}
	return err
}

// read keeps only the id and the mapped fields of an event.
func (a Automation) read(in *config.Integration, headerID string, body []byte) (id string, inputs map[string]string, refusal task.Refusal) {
	var event any
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\ufeff"))))
	decoder.UseNumber()
	if decoder.Decode(&event) != nil || !errors.Is(decoder.Decode(new(any)), io.EOF) {
		return "", nil, templates.Refuse("event_not_json")
	}
	if id = headerID; in.IDField != "" {
		id = field(event, in.IDField)
	}
	if source := cmp.Or(in.IDField, in.IDHeader); source != "" && id == "" {
		return "", nil, templates.Refuse("event_without_id", source)
	}
	target, ok := a.Config().Addressee(cmp.Or(in.Agent, in.Workflow))
	if !ok {
		return "", nil, templates.Refuse("agent_gone", cmp.Or(in.Agent, in.Workflow))
	}
	inputs = map[string]string{}
	for _, input := range target.Inputs {
		path, mapped := in.Fields[input.Name]
		if !mapped {
			continue
		}
		value := markdown.Reveal(a.Config().Mask(strings.ReplaceAll(field(event, path), "\r\n", "\n")))
		if _, err := input.Check(value); err != nil {
			return "", nil, templates.Refuse("event_field_wrong", path, input.Name, err.Error())
		}
		if value != "" {
			inputs[input.Name] = value
		}
	}
	return id, inputs, ""
}

// field gives the text at a path such as alerts.0.title: a string as it is, null or nothing as "", and the rest as JSON.
func field(value any, path string) string {
	for key := range strings.SplitSeq(path, ".") {
		switch holder := value.(type) {
		case map[string]any:
			value = holder[key]
		case []any:
			i, err := strconv.Atoi(key)
			if err != nil || i < 0 || i >= len(holder) {
				return ""
			}
			value = holder[i]
		default:
			return ""
		}
	}
	switch value.(type) {
	case nil:
		return ""
	case map[string]any, []any:
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		// What was decoded can be encoded.
		_ = encoder.Encode(value)
		return strings.TrimSpace(text.String())
	}
	return fmt.Sprint(value)
}
