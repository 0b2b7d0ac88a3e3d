package fakegithub

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	gh "github.com/google/go-github/v66/github"
)

const deliveryTimeout = 10 * time.Second

// Delivery is one attempt to send a webhook. A failed one is never repeated by itself.
type Delivery struct {
	ID            int64
	GUID          string // kept by a redelivery
	Event, Action string
	Payload       []byte
	Redelivery    bool
	Done          bool
	At            time.Time // when it was done
	Status        int       // 0 if the receiver gave no answer in time

	url string
}

// event is the payload of any webhook.
type event struct {
	Action            string           `json:"action"`
	Number            int              `json:"number,omitempty"`
	Changes           *changes         `json:"changes,omitempty"`
	Before            string           `json:"before,omitempty"`
	After             string           `json:"after,omitempty"`
	Issue             *wireIssue       `json:"issue,omitempty"`
	Comment           any              `json:"comment,omitempty"`      // in the conversation or on the diff
	Pull              any              `json:"pull_request,omitempty"` // in full or as listed
	Review            *wireReview      `json:"review,omitempty"`
	CheckRun          *wireCheck       `json:"check_run,omitempty"`
	CheckSuite        *wireSuite       `json:"check_suite,omitempty"`
	Label             *wireLabel       `json:"label,omitempty"`
	Assignee          *gh.User         `json:"assignee,omitempty"`
	RequestedReviewer *gh.User         `json:"requested_reviewer,omitempty"`
	Repository        *wireRepo        `json:"repository,omitempty"`
	Repositories      []*gh.Repository `json:"repositories,omitzero"`
	Added             []*gh.Repository `json:"repositories_added,omitzero"`
	Removed           []*gh.Repository `json:"repositories_removed,omitzero"`
	Selection         string           `json:"repository_selection,omitempty"`
	Sender            *gh.User         `json:"sender"`
	Installation      any              `json:"installation"` // in full only in its own events
}

type wireInstallationRef struct {
	ID     int64  `json:"id"`
	NodeID string `json:"node_id"`
}

type changes struct {
	Title         *change      `json:"title,omitempty"`
	Body          *change      `json:"body,omitempty"`
	Repository    *repoChange  `json:"repository,omitempty"`
	Owner         *ownerChange `json:"owner,omitempty"`
	NewIssue      *wireIssue   `json:"new_issue,omitempty"`
	NewRepository *wireRepo    `json:"new_repository,omitempty"`
	OldIssue      *wireIssue   `json:"old_issue,omitempty"`
	OldRepository *wireRepo    `json:"old_repository,omitempty"`
}

type change struct {
	From string `json:"from"`
}

func changeOf(from, to string) *change {
	if from == to {
		return nil
	}
	return &change{From: from}
}

// SetWebhookURL says where later events go. Without a URL they are recorded as failed.
func (s *Server) SetWebhookURL(url string) {
	defer s.view()()
	s.webhookURL = url
}

// Deliveries lists the attempts, made or still queued, in the order they are sent.
func (s *Server) Deliveries() []Delivery {
	defer s.view()()
	return slices.Clone(s.deliveries)
}

// Redeliver sends a delivery's payload again under the same GUID.
func (s *Server) Redeliver(guid string) {
	defer s.change()()
	at := slices.IndexFunc(s.deliveries, func(d Delivery) bool { return d.GUID == guid })
	if at < 0 {
		panic("fakegithub: no delivery has the GUID " + guid)
	}
	s.sendAgain(s.deliveries[at])
}

func (s *Server) sendAgain(d Delivery) {
	s.enqueue(Delivery{GUID: d.GUID, Event: d.Event, Action: d.Action, Payload: d.Payload, Redelivery: true})
}

// Flush waits until every queued delivery has been attempted. Acts return before their webhooks are sent.
func (s *Server) Flush(ctx context.Context) error {
	return s.Wait(ctx, func() bool {
		_, waiting := s.nextDelivery()
		return !waiting
	})
}

func (r *Repo) emit(name, by string, e event) {
	if r.in == nil || r.in.suspendedBy != "" || !slices.Contains(r.s.app.events, name) {
		return
	}
	e.Repository, e.Installation = r.wireRepo(), wireInstallationRef{ID: r.in.id, NodeID: nodeID("II", r.in.id)}
	r.s.send(name, by, e)
}

func (s *Server) send(name, by string, e event) {
	e.Sender = s.wireUser(by)
	s.enqueue(Delivery{GUID: newGUID(), Event: name, Action: e.Action, Payload: encode(e)})
}

func newGUID() string {
	var id [16]byte
	_, _ = rand.Read(id[:])
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

func (s *Server) enqueue(d Delivery) {
	d.ID, d.url = s.nextID(), s.webhookURL
	s.deliveries = append(s.deliveries, d)
}

func (s *Server) nextDelivery() (d Delivery, waiting bool) {
	defer s.view()()
	if s.delivered == len(s.deliveries) {
		return Delivery{}, false
	}
	return s.deliveries[s.delivered], true
}

// deliverAll sends one delivery at a time, unlocked, so that a receiver may call the API before it answers.
func (s *Server) deliverAll(ctx context.Context) {
	client := &http.Client{
		Timeout:       deliveryTimeout,
		Transport:     &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	var d Delivery
	ready := func() (waiting bool) {
		d, waiting = s.nextDelivery()
		return waiting
	}
	for ctx.Err() == nil && s.Wait(ctx, ready) == nil {
		d.Status, d.Done = s.post(ctx, client, d), true
		unlock := s.change()
		d.At = s.Now()
		s.deliveries[s.delivered] = d
		s.delivered++
		unlock()
	}
}

func (s *Server) post(ctx context.Context, client *http.Client, d Delivery) (status int) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, d.url, bytes.NewReader(d.Payload))
	if err != nil {
		return 0
	}
	mac := hmac.New(sha256.New, []byte(s.WebhookSecret))
	mac.Write(d.Payload)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "GitHub-Hookshot/fake")
	req.Header.Set("X-GitHub-Event", d.Event)
	req.Header.Set("X-GitHub-Delivery", d.GUID)
	req.Header.Set("X-GitHub-Hook-Installation-Target-Type", "integration")
	req.Header.Set("X-GitHub-Hook-Installation-Target-ID", strconv.FormatInt(s.AppID, 10))
	req.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	reply, err := client.Do(req)
	if err != nil {
		return 0
	}
	_ = reply.Body.Close()
	return reply.StatusCode
}
