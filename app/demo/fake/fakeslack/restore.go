package fakeslack

// Restore adds what Messages listed in another process, under the same timestamps.
func (s *Server) Restore(messages []Message) {
	for _, m := range messages {
		if m.To != "" {
			s.DM(m.To)
		}
	}
	s.locked(func() {
		s.messages = append(s.messages, messages...)
		s.notify()
	})
}
