package ir

// A watcher follows a value without being one of its uses.
type watcher struct {
	value *Value
	next  *watcher
	prev  **watcher
	// notify, if set, is called in place of following the value.
	notify func(change)
	// record is the debug record that was last given the watcher's metadata for its value.
	record *DebugRecord
}

func (v *Value) watchers() *watcher {
	if v.extra == nil {
		return nil
	}
	return v.extra.watchers
}

// A change is what happens to a watched value.
type change struct {
	replacement *Value // nil when the value is erased
	metadata    bool   // metadata is to follow
}

// watch points the watcher at v, which may be nil.
func (w *watcher) watch(v *Value) {
	if w.prev != nil {
		*w.prev = w.next
		if w.next != nil {
			w.next.prev = w.prev
		}
	}
	w.value, w.next, w.prev = v, nil, nil
	switch {
	case v == nil:
	case v.IsLocal() || v.AsGlobal() != nil: // no other value can be replaced or erased
		w.link(&v.editExtra().watchers)
	case v.state&hasUseList != 0 && w.notify == nil:
		w.watchInside(v)
	}
}

func (w *watcher) link(at **watcher) {
	w.next, w.prev = *at, at
	if w.next != nil {
		w.next.prev = &w.next
	}
	*at = w
}

// watchInside makes metadata that holds a constant follow the globals in it.
func (w *watcher) watchInside(constant *Value) {
	for g := range constant.Globals() {
		inner := &watcher{}
		inner.notify = func(c change) {
			if !c.metadata {
				return
			}
			inner.watch(nil)
			switch {
			case w.value != constant: // it has moved on
			case c.replacement == nil:
				w.watch(Poison(constant.typ))
			default:
				var m Mapper
				m.SetValue(&g.Value, c.replacement)
				w.watch(m.Value(constant))
			}
		}
		inner.watch(&g.Value)
	}
}

// follow moves the watcher on to its value's replacement.
func (w *watcher) follow(replacement *Value) {
	if w.value.IsLocal() && replacement.state&hasUseList != 0 && !w.value.body().resident {
		w.watch(nil) // a detached body must not write to a global
		w.value = replacement
	} else {
		w.watch(replacement)
	}
}

// notifyWatchers tells v's watchers that it is being replaced or erased.
func (v *Value) notifyWatchers(c change) {
	for w := v.watchers(); w != nil; {
		next := w.next
		switch {
		case w.notify != nil:
			// The callback may release any watcher, so one of our own keeps the place.
			place := &watcher{notify: func(change) {}}
			place.link(&w.next)
			w.notify(c)
			next = place.next
			place.watch(nil)
		case c.replacement == nil:
			w.watch(Poison(v.typ))
		case c.metadata:
			w.follow(c.replacement)
		}
		w = next
	}
}

func (v *Value) notifyErased() {
	if v.watchers() != nil {
		v.notifyWatchers(change{metadata: true})
	}
}

// IsUsedByMetadata reports whether metadata or a debug record names an instruction, argument or global.
// Nodes that have not been read yet do not count.
func (v *Value) IsUsedByMetadata() bool {
	for w := v.watchers(); w != nil; w = w.next {
		if w.notify == nil {
			return true
		}
	}
	return false
}

// A Handle watches a value, and is not one of its uses. When the value is erased the handle holds nil.
//
// Making, setting or releasing a handle is a change to the value's body or module.
// A handle on a value of a detached body must not be used once the body has been reset.
type Handle struct{ watcher watcher }

// NewWeakHandle returns a handle that stays with v when its uses are replaced.
func NewWeakHandle(v *Value) *Handle { return NewCallbackHandle(v, nil, nil) }

// NewTrackingHandle returns a handle that moves to the replacement when all of v's uses are replaced.
func NewTrackingHandle(v *Value) *Handle {
	return NewCallbackHandle(v, func(h *Handle, replacement *Value) { h.watcher.follow(replacement) }, nil)
}

// NewCallbackHandle returns a weak handle that calls onReplace just before all of its value's uses are
// replaced, and onErase just before the value is erased. Either may be nil, and may set or release any handle.
func NewCallbackHandle(v *Value, onReplace func(h *Handle, replacement *Value), onErase func(h *Handle)) *Handle {
	h := &Handle{}
	h.watcher.notify = func(c change) {
		if c.replacement != nil {
			if onReplace != nil {
				onReplace(h, c.replacement)
			}
			return
		}
		erased := h.Value()
		if onErase != nil {
			onErase(h)
		}
		if h.Value() == erased {
			h.Release()
		}
	}
	h.Set(v)
	return h
}

// Value returns the value watched, or nil.
func (h *Handle) Value() *Value { return h.watcher.value }

// Set makes the handle watch v instead.
func (h *Handle) Set(v *Value) { h.watcher.watch(v) }

// Release makes the handle watch nothing. Until then, the value keeps the handle in memory.
func (h *Handle) Release() { h.Set(nil) }
