package systemtest

var plots = []plot{
	{"optionalfield", "$get\n$before\n$store\nreturn c.Update(ctx, pod)", map[string][]string{
		"before": {
			"",
			"klog.V(9).Info(pod.Labels)",
			"labels := pod.Labels\ndefer func() { c.notes[\"seen\"] = labels[\"ours\"] }()",
			"shallow := *pod\ndefer func() { _ = c.Update(ctx, &shallow) }()",
			"other := &corev1.Pod{}\nother.SetLabels(pod.GetLabels())\nc.w.Held = append(c.w.Held, other)",
			"c.w.Held = append(c.w.Held, &corev1.Pod{ObjectMeta: pod.ObjectMeta})",
			"c.w.Unseen.Keep(pod)",
			"func() { c.last = *pod }()\ndefer func() { c.notes[\"seen\"] = c.last.Labels[\"ours\"] }()",
			"same := pod\ndefer func() { c.notes[\"seen\"] = same.Labels[\"ours\"] }()",
			"var labels = pod.Labels\ndefer func() { c.notes[\"seen\"] = labels[\"ours\"] }()",
			"c.kept = pod.Labels\ndefer func() { c.notes[\"seen\"] = c.kept.(map[string]string)[\"ours\"] }()",
			"c.last.ObjectMeta = pod.ObjectMeta\ndefer func() { c.notes[\"seen\"] = c.last.Labels[\"ours\"] }()",
			"meta2 := pod.GetObjectMeta()\ndefer func() { c.notes[\"seen\"] = meta2.GetLabels()[\"ours\"] }()",
			`defer func(labels map[string]string) { c.notes["seen"] = labels["ours"] }(pod.Labels)`,
			`defer func(p corev1.Pod) { c.notes["seen"] = p.Labels["ours"] }(*pod)`,
			"labels := func() map[string]string { return pod.Labels }()\ndefer func() { c.notes[\"seen\"] = labels[\"ours\"] }()",
			"both := [1]corev1.Pod{*pod}\ndefer func() { c.notes[\"seen\"] = both[0].Labels[\"ours\"] }()",
			"metas := make(chan metav1.ObjectMeta, 1)\nmetas <- pod.ObjectMeta\ndefer func() { c.notes[\"seen\"] = (<-metas).Labels[\"ours\"] }()",
			"c.once = func(labels map[string]string) func() error { return func() error { c.notes[\"seen\"] = labels[\"ours\"]; return nil } }(pod.Labels)\ndefer c.once()",
			"pod = pod.DeepCopy()",
			"pod = pod.DeepCopy()\nc.last = *pod\ndefer func() { c.notes[\"seen\"] = c.last.Labels[\"ours\"] }()",
			"byKey := map[string]map[string]string{\"pod\": pod.Labels}\ndefer func() { c.notes[\"seen\"] = byKey[\"pod\"][\"ours\"] }()",
			"var all []map[string]string\nall = append(all, pod.Labels)\ndefer func() { c.notes[\"seen\"] = all[0][\"ours\"] }()",
			"type view struct{ labels map[string]string }\nv := &view{}\nv.labels = pod.Labels\ndefer func() { c.notes[\"seen\"] = v.labels[\"ours\"] }()",
			"c.kept = *pod\ndefer func() { c.notes[\"seen\"] = c.kept.(corev1.Pod).Labels[\"ours\"] }()",
			"type set map[string]string\ns := set(pod.Labels)\ndefer func() { c.notes[\"seen\"] = s[\"ours\"] }()",
			"labels, name := pod.Labels, pod.Name\nklog.V(9).Info(name)\ndefer func() { c.notes[\"seen\"] = labels[\"ours\"] }()",
			"at := &pod.Labels\nlabels := *at\ndefer func() { c.notes[\"seen\"] = labels[\"ours\"] }()",
			"c.kept = pod\nlabels := c.kept.(*corev1.Pod).Labels\ndefer func() { c.notes[\"seen\"] = labels[\"ours\"] }()",
			"var obj client.Object = pod\nlabels := obj.GetLabels()\ndefer func() { c.notes[\"seen\"] = labels[\"ours\"] }()",
			"read := pod.GetLabels\nlabels := read()\ndefer func() { c.notes[\"seen\"] = labels[\"ours\"] }()",
			"var labels map[string]string\nfor _, labels = range []map[string]string{pod.Labels} {\n}\ndefer func() { c.notes[\"seen\"] = labels[\"ours\"] }()",
			"labels := func() func() map[string]string { l := pod.Labels; return func() map[string]string { return l } }()\ndefer func() { c.notes[\"seen\"] = labels()[\"ours\"] }()",
			"var store sync.Map\nstore.Store(1, pod.Labels)\ndefer func() { l, _ := store.Load(1); c.notes[\"seen\"] = l.(map[string]string)[\"ours\"] }()",
			"ctx2 := context.WithValue(ctx, c, pod.Labels)\ndefer func() { c.notes[\"seen\"] = ctx2.Value(c).(map[string]string)[\"ours\"] }()",
			"for range 1 {\nc.last = *pod\n}\ndefer func() { c.notes[\"seen\"] = c.last.Labels[\"ours\"] }()",
		},
		"store": {
			`pod.Labels["ours"] = "x"`,
			`pod.GetLabels()["ours"] += "x"`,
			"own := pod.Labels\nown[\"ours\"] = \"x\"",
			"own := pod.GetLabels()\nown[\"ours\"] = \"x\"\n$meanwhile\npod.SetLabels(own)",
			"own := pod.GetLabels()\nown[\"ours\"] = \"x\"\n_ = c.Update(ctx, pod)\npod.SetLabels(own)",
			"own := pod.Labels\nown[\"ours\"] = \"x\"\nif $frozen {\nreturn c.Update(ctx, pod)\n}\npod.Labels = own",
			"own := pod.Labels\nif !($frozen) {\nown[\"ours\"] = \"x\"\n}\nc.notes[\"bare\"] = fmt.Sprint(own == nil)",
			"own := pod.Labels\n_ = c.Update(ctx, pod)\nown[\"ours\"] = \"x\"",
			"meta := &pod.ObjectMeta\nmeta.Labels[\"ours\"] = \"x\"",
			"items := []corev1.Pod{*pod}\nitems[0].Labels[\"ours\"] = \"x\"",
			"shallow2 := *pod\ntarget := &shallow2\nif $frozen {\ntarget = pod\n}\ntarget.Labels[\"ours\"] = \"x\"",
			"copied := new(corev1.Pod)\n*copied = *pod\ncopied.Labels[\"ours\"] = \"x\"",
			"for range len(pod.Annotations[\"frozen\"]) {\npod.Labels[\"ours\"] = \"x\"\n}",
			`func() { pod.Labels["ours"] = "x" }()`,
			"defer func() { pod.Labels[\"ours\"] = \"x\" }()\nlate := *pod\nc.w.Held = append(c.w.Held, &late)",
			"label := func() { pod.Labels[\"ours\"] = \"x\" }\nlate := *pod\nlabel()\nc.w.Held = append(c.w.Held, &late)",
			"var target client.Object = &corev1.Pod{ObjectMeta: pod.ObjectMeta}\ntarget.(*corev1.Pod).Labels[\"ours\"] = \"x\"",
			"target := func(p corev1.Pod) *corev1.Pod { return &p }(*pod)\ntarget.Labels[\"ours\"] = \"x\"",
			"for i := range 2 {\nif i == 1 {\npod.Labels[\"ours\"] = \"x\"\nbreak\n}\nc.w.Unseen.Keep(pod)\n}",
			"late := new(corev1.Pod)\nc.w.Held = append(c.w.Held, late)\n*late, pod.Labels[\"ours\"] = *pod, \"x\"",
			"byName := map[string]*corev1.Pod{}\nfor _, p := range []corev1.Pod{*pod} {\nbyName[p.Name] = &p\n}\nbyName[pod.Name].Labels[\"ours\"] = \"x\"",
		},
		"meanwhile": {"", `c.notes["seen"] = pod.Labels["ours"]`},
	}},
	{"optionalfield", "$list\n$loop\nreturn nil\n}\nfunc (c *Ctl) mark(pod *corev1.Pod) {\npod.Labels[\"ours\"] = \"x\"", map[string][]string{
		"loop": {
			"for i := range list.Items {\nc.mark(&list.Items[i])\n_ = c.Update(ctx, &list.Items[i])\n}",
			"for _, pod := range list.Items {\npod.Labels[\"ours\"] = \"x\"\n_ = c.Update(ctx, &pod)\n}",
			"for i, pod := range list.Items {\nc.mark(&pod)\n_ = c.Update(ctx, &list.Items[i])\n}",
			"for _, pod := range list.Items {\npod.Labels[\"ours\"] = \"x\"\n_ = c.Update(ctx, &pod)\n}\nfor i := range list.Items {\nc.w.Held = append(c.w.Held, &list.Items[i])\n}",
			"for i, pod := range list.Items {\npod.Labels[\"ours\"] = \"x\"\nif $frozen {\n_ = c.Delete(ctx, &pod)\n}\n_ = c.Update(ctx, &list.Items[i])\n}",
			"for i, pod := range list.Items {\nown := pod.Labels\nown[\"ours\"] = \"x\"\npod.Labels = own\n_ = c.Update(ctx, &list.Items[i])\n}",
			"picked := append([]corev1.Pod(nil), list.Items...)\nfor i := range picked {\nc.mark(&picked[i])\n_ = c.Update(ctx, &list.Items[i])\n}",
			"var picked []*corev1.Pod\nfor _, pod := range list.Items {\npicked = append(picked, &pod)\n}\nfor i, pod := range picked {\npod.Labels[\"ours\"] = \"x\"\n_ = c.Update(ctx, &list.Items[i])\n}",
			"for i := range list.Items {\nfunc(pod corev1.Pod) {\npod.Labels[\"ours\"] = \"x\"\n_ = c.Status().Update(ctx, &pod)\n}(list.Items[i])\n_ = c.Update(ctx, &list.Items[i])\n}",
			"items := make([]corev1.Pod, len(list.Items))\ncopy(items, list.Items)\nfor i := range items {\nc.mark(&items[i])\n_ = c.Update(ctx, &list.Items[i])\n}",
			"items := list.Items\nfor i, pod := range items {\nc.mark(&pod)\n_ = c.Update(ctx, &list.Items[i])\n}",
			"first := &list.Items[0]\nfor _, pod := range list.Items {\nc.mark(&pod)\n}\n_ = c.Update(ctx, first)",
			"for i := range list.Items {\npod := &list.Items[i]\npod.Labels[\"ours\"] = \"x\"\n_ = c.Update(ctx, pod)\n}",
			"for _, pod := range list.Items {\nsent := pod\nc.mark(&pod)\n_ = c.Update(ctx, &sent)\n}",
			"for i := range list.Items {\nc.mark(list.Items[i].DeepCopy())\npod := list.Items[i]\nc.mark(&pod)\n_ = c.Update(ctx, &list.Items[i])\n}",
			"mark := c.mark\nfor i, pod := range list.Items {\nmark(&pod)\n_ = c.Update(ctx, &list.Items[i])\n}",
		},
	}},
	{"cachemutation", "$cached\n$before\n$change\n$between\n$send\n}\nfunc (c *Ctl) save(ctx context.Context, pod *corev1.Pod) error {\nreturn c.Update(ctx, pod)\n}\nfunc (c *Ctl) saveUnlessFrozen(ctx context.Context, pod *corev1.Pod) error {\nif len(pod.Annotations[\"frozen\"]) > 0 {\nreturn nil\n}\nreturn c.Update(ctx, pod)", map[string][]string{
		"before": {
			"",
			"defer c.w.Unseen.Look()",
			`defer func() { c.notes["seen"] = world.Cached() }()`,
			"c.w.Mu.Lock()\ndefer c.w.Mu.Unlock()",
			"if pod.Annotations[\"ours\"] != \"\" {\nreturn nil\n}",
			"look := c.w.Unseen.Look\ndefer look()",
			"old := pod.DeepCopy()\ndefer func() { c.notes[\"old\"] = old.Annotations[\"ours\"] }()",
			"c.kept = pod.Annotations\ndefer func() { c.notes[\"seen\"] = fmt.Sprint(c.kept) }()",
			"for range 1 {\ndefer c.w.Unseen.Look()\n}",
		},
		"change": {
			`pod.Annotations["ours"] += "x"`,
			"if !($frozen) {\npod.Annotations[\"ours\"] += \"x\"\nc.w.Unseen.Look()\n} else {\npod.Spec.NodeName = \"a\"\n}",
			"for range 2 {\nc.w.Unseen.Look()\npod.Annotations[\"ours\"] += \"x\"\n}",
			`metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "ours", pod.Annotations["ours"]+"x")`,
			`func() { pod.Annotations["ours"] += "x" }()`,
			"notes := pod.Annotations\nnotes[\"ours\"] += \"x\"",
			"if !func(p *corev1.Pod) bool { p.Annotations[\"ours\"] += \"x\"; return len(p.Annotations[\"ours\"]) > 1 }(pod) {\nreturn nil\n}",
		},
		"between": {
			"",
			"klog.V(9).Info(pod.Name)",
			`c.notes["seen"] = world.Cached()`,
			"if len(pod.Annotations[\"ours\"]) < 2 {\nreturn err\n}",
			"if pod.Annotations[\"ours\"] == \"x\" {\nreturn nil\n}",
			"if len(pod.Annotations[\"ours\"]) < 2 {\nreturn client.IgnoreNotFound(c.Delete(ctx, &corev1.Pod{}))\n}",
			"if $frozen {\nreturn errors.New(\"frozen\")\n}",
			"if _, err := strconv.Atoi(pod.Annotations[\"ours\"]); err != nil && len(pod.Annotations[\"ours\"]) < 2 {\nreturn nil\n}",
			"if err := c.Get(ctx, client.ObjectKey{}, &corev1.Pod{}); err != nil {\nc.notes[\"count\"] = pod.Annotations[\"ours\"]\nreturn nil\n}",
			"if reflect.DeepEqual(pod.Annotations[\"ours\"], \"x\") {\nreturn nil\n}",
			"if reflect.DeepEqual(pod.Annotations, map[string]string{\"size\": \"1\", \"ours\": \"x\"}) {\nreturn nil\n}",
			"if len(pod.Annotations[\"ours\"]) < 2 {\nreturn errors.Join(err)\n}",
			"if len(pod.Annotations[\"ours\"]) < 2 {\nreturn noErrorCtl\n}",
			"if old := pod.DeepCopy(); len(old.Annotations[\"ours\"]) < 2 && reflect.DeepEqual(old, pod) {\nreturn nil\n}",
			`defer func() { c.notes["count"] = pod.Annotations["ours"]; pod.Annotations["ours"] += "y" }()`,
		},
		"send": {
			"return c.Update(ctx, pod)",
			"return c.save(ctx, pod)",
			"c.notes[\"count\"] = pod.Annotations[\"ours\"]\nreturn c.saveUnlessFrozen(ctx, pod)",
			"switch len(pod.Annotations[\"ours\"]) {\ncase 2:\nreturn c.Update(ctx, pod)\n}\nreturn nil",
			"for range len(pod.Annotations[\"ours\"]) - 1 {\nerr = c.Update(ctx, pod)\n}\nreturn err",
			"if len(pod.Annotations[\"ours\"]) > 1 {\nreturn c.Update(ctx, pod)\n} else {\nreturn nil\n}",
			"c.notes[\"count\"] = pod.Annotations[\"ours\"]\nif len(pod.Annotations[\"ours\"]) > 1 && c.Update(ctx, pod) != nil {\nreturn errors.New(\"refused\")\n}\nreturn nil",
			"c.notes[\"count\"] = pod.Annotations[\"ours\"]\nreturn c.Patch(ctx, pod.DeepCopy(), client.RawPatch(\"\", []byte(\"{}\")))",
			"c.notes[\"count\"] = pod.Annotations[\"ours\"]\npod = &corev1.Pod{}\nreturn client.IgnoreNotFound(c.Update(ctx, pod))",
			"c.notes[\"count\"] = pod.Annotations[\"ours\"]\ntarget := pod\nif $frozen {\ntarget = &corev1.Pod{}\n}\nreturn client.IgnoreNotFound(c.Update(ctx, target))",
			"c.notes[\"count\"] = pod.Annotations[\"ours\"]\nreturn c.Status().Update(ctx, pod)",
			"err = c.Update(ctx, pod)\nc.notes[\"count\"] = pod.Spec.NodeName\npod.Spec.NodeName += \"a\"\nreturn err",
			"err = c.Update(ctx, pod)\nif again, err := c.lister.Get(req.Name); err == nil {\nc.notes[\"seen\"] = fmt.Sprint(again)\n}\nreturn err",
			"cached := func() string { return world.Cached() }\nerr = c.Update(ctx, pod)\nc.notes[\"seen\"] = cached()\nreturn err",
			"c.notes[\"count\"] = pod.Annotations[\"ours\"]\nreturn c.Patch(ctx, pod, client.MergeFrom(pod.DeepCopy()))",
			"c.notes[\"count\"] = pod.Annotations[\"ours\"]\nreturn client.IgnoreNotFound(c.Update(ctx, &corev1.Pod{Spec: pod.Spec}))",
		},
		"reconcile": {
			"return reconcile.Result{}, $run",
			"defer c.w.Unseen.Look()\nreturn reconcile.Result{}, $run",
			"err := $run\nc.notes[\"seen\"] = world.Cached()\nreturn reconcile.Result{}, err",
			"if old, err := c.lister.Get(req.Name); err == nil {\nfor i := 0; i < 3 && len(old.Annotations[\"ours\"]) < 2; i++ {\n_ = $run\n}\n}\nreturn reconcile.Result{}, nil",
			"c.w.Unseen.Try(func() error { return $run })\nreturn reconcile.Result{}, nil",
			"if old, err := c.lister.Get(req.Name); err == nil {\nc.kept = old\n}\nerr := $run\nc.notes[\"seen\"] = fmt.Sprint(c.kept)\nreturn reconcile.Result{}, err",
			"for range 2 {\nif old, err := c.lister.Get(\"pod\"); err == nil && old.Annotations[\"ours\"] == \"\" {\n_ = $run\n}\n}\nreturn reconcile.Result{}, nil",
			"defer func() { c.notes[\"seen\"] = world.Cached() }()\nreturn reconcile.Result{}, $run",
			"c.once = func() error { c.notes[\"seen\"] = world.Cached(); return nil }\nreturn reconcile.Result{}, errors.Join($run, c.once())",
			"old, _ := c.lister.Get(req.Name)\nc.w.Held = append(c.w.Held, old)[:0]\nif old != nil {\ndefer func(notes map[string]string) { c.notes[\"seen\"] = notes[\"ours\"] }(old.Annotations)\n}\nreturn reconcile.Result{}, $run",
		},
	}},
	{"noopwrite", "$get\npatch := client.MergeFrom(pod)\n$between\npod.Spec.NodeName = \"meant\"\n$later\n$send", map[string][]string{
		"between": {
			"",
			"klog.V(9).Info(pod.Name)",
			"c.w.Unseen.Redact(pod)",
			"pod = pod.DeepCopy()",
			"_ = c.Status().Update(ctx, pod)",
			"if $frozen {\npod = &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: req.Name}}\n}",
			"_ = c.Get(ctx, req.NamespacedName, pod)",
			"notes := pod.Annotations\nc.kept = notes",
		},
		"later": {
			"",
			"c.w.Unseen.Redact(pod)",
			`c.notes["seen"] = pod.Spec.NodeName`,
			"if $frozen {\nreturn nil\n}",
			"defer c.w.Unseen.Redact(pod)",
		},
		"send": {
			"return c.Patch(ctx, pod, patch)",
			"defer func() { _ = c.Patch(ctx, pod, patch) }()\nc.w.Unseen.Redact(pod)\nreturn nil",
			"defer c.Patch(ctx, pod, patch)\nc.w.Unseen.Redact(pod)\nreturn nil",
		},
	}},
	{"noopwrite", "$get\n$change\n$between\n$send", map[string][]string{
		"change": {
			`pod.Spec.NodeName = "meant"`,
			"if !($frozen) {\npod.Spec.NodeName = \"meant\"\n}",
			"pod.Annotations[\"size\"] = \"***\"\nklog.V(9).Info(pod.Annotations)\npod.Spec.NodeName = \"meant\"",
			"if klog.V(9).Enabled() || $frozen {\npod.Annotations[\"size\"] = \"***\"\nklog.V(9).Info(pod.Annotations)\n}\npod.Spec.NodeName = \"meant\"",
			"pod.Annotations[\"size\"] = \"2\"\nsize := pod.Annotations[\"size\"]\ndefer func() { c.notes[\"size\"] = size }()\npod.Spec.NodeName = \"meant\"",
			"func() { pod.Annotations[\"size\"] = \"***\"; klog.V(9).Info(pod.Annotations) }()\npod.Spec.NodeName = \"meant\"",
			"pod.Annotations[\"size\"] = \"2\"\nc.notes[\"size\"] = fmt.Sprint(pod)\npod.Spec.NodeName = \"meant\"",
			"notes := pod.Annotations\nnotes[\"size\"] = \"2\"\nc.notes[\"size\"] = notes[\"size\"]\npod.Spec.NodeName = \"meant\"",
			"if pod.Annotations[\"size\"] = \"2\"; pod.Annotations[\"size\"] != \"\" {\npod.Spec.NodeName = \"meant\"\n}",
		},
		"between": {
			"",
			"klog.V(9).Info(pod.Name)",
			"if $frozen {\nreturn nil\n}",
			"pod = pod.DeepCopy()",
			`c.notes["node"] = pod.Spec.NodeName`,
		},
		"send": {
			"base := pod.DeepCopy()\nreturn c.Patch(ctx, pod, client.MergeFrom(base))",
			"return c.Patch(ctx, pod, client.MergeFrom(pod))",
			"base := pod.DeepCopy()\ndefer c.Patch(ctx, pod, client.MergeFrom(base))\nreturn nil",
			"base := pod.DeepCopy()\nerr := c.Patch(ctx, pod, client.MergeFrom(base))\nc.notes[\"base\"] = base.Spec.NodeName\nreturn err",
			"for range 2 {\n_ = c.Patch(ctx, pod, client.MergeFrom(pod.DeepCopy()))\n}\nreturn nil",
		},
	}},
	{"noopwrite", "$get\n$before\nvar opts []client.UpdateOption\npod.Spec.NodeName = \"a\"\n$change\nif err := c.Update(ctx, pod, opts...); err != nil {\nreturn err\n}\nreturn c.Status().Update(ctx, pod)", map[string][]string{
		"before": {
			"",
			"c.w.Held = append(c.w.Held, pod)",
			"klog.V(9).Info(pod)",
			"c.kept = &pod.Status\ndefer func() { c.notes[\"seen\"] = c.kept.(*corev1.PodStatus).Message }()",
			"func() { c.w.Held = append(c.w.Held, pod) }()",
			"c.w.Unseen.Keep(pod)",
			"for range 1 {\nc.w.Held = append(c.w.Held, pod)\n}",
		},
		"change": {
			`pod.Status.Message = "meant"`,
			"if c.notes[\"dry\"] == \"\" {\npod.Status.Message = \"meant\"\nopts = append(opts, client.DryRunAll)\n}",
			`pod.Status.Message, c.notes["busy"] = "meant", "true"`,
			"pod.Status.Message = \"meant\"\nc.w.Held = append(c.w.Held, pod)",
		},
		"reconcile": {
			"return reconcile.Result{}, $run",
			"err := $run\nif err == nil {\nc.w.Held = nil\n}\nreturn reconcile.Result{}, err",
		},
	}},
	{"requeue", "return c.Delete(ctx, &corev1.Pod{})", map[string][]string{
		"reconcile": {
			"if err := $run; err != nil {\nreturn reconcile.Result{RequeueAfter: $delay}, err\n}\nreturn reconcile.Result{}, nil",
		},
		"delay": {"time.Minute", `func() time.Duration { c.notes["tries"] += "x"; return time.Minute }()`},
		"wiring": {
			"$registered",
			"return c",
			"return world.Patient{Inner: c}",
			"var r reconcile.Reconciler = c\nif w.Notes != nil {\nr = world.Patient{Inner: r}\n}\n_ = controller.Options{Reconciler: r}\nreturn r",
			"return reconcile.Func(c.Reconcile)",
		},
		"registered": {
			"return c\n}\nfunc (c *Ctl) Registered() {}\nfunc (c *Ctl) Options() controller.Options {\nreturn controller.Options{Reconciler: c}",
		},
	}},
	{"requeue", "return nil", map[string][]string{
		"reconcile": {
			"$before\nif err := c.Get(ctx, $key, &corev1.Pod{}); err != nil {\nreturn reconcile.Result{}, err\n}\nreturn reconcile.Result{}, $run",
		},
		"before": {
			"",
			"klog.V(9).Info(req.Name)",
			"c.w.Unseen.Create()",
			"defer c.w.Unseen.Create()",
			`func(r *reconcile.Request) { r.Name += "-proxy" }(&req)`,
			`func() { req.Name += "-proxy" }()`,
			"key := &req.NamespacedName\nkey.Name = \"proxy\"",
			"req = reconcile.Request{}",
			"if !c.w.Unseen.Claim() {\nreq.Name = \"proxy\"\n}",
			"name := &req.Name\n*name = \"proxy\"",
			"req.Namespace, req.Name = req.Name, req.Namespace",
			"for range 1 {\nc.w.Unseen.Create()\n}",
		},
		"key": {
			"req.NamespacedName",
			"client.ObjectKey{Namespace: req.Namespace, Name: req.Name}",
			"client.ObjectKey{Namespace: req.Name, Name: req.Name}",
			"client.ObjectKey{Name: req.Name}",
			`client.ObjectKey{Namespace: "other", Name: req.Name}`,
			`func() client.ObjectKey { return client.ObjectKey{Namespace: "other", Name: req.Name} }()`,
		},
		"wiring": {"$registered", "return c", "return world.Patient{Inner: c}"},
		"registered": {
			"return c\n}\nfunc (c *Ctl) Registered() {}\nfunc (c *Ctl) Options() controller.Options {\nreturn controller.Options{Reconciler: c}",
		},
	}},
	{"datapanic", "$get\n$before\n$crash\npod.Annotations[\"ours\"] = \"x\"\nreturn c.Update(ctx, pod)\n}\nfunc (c *Ctl) next() string {\nc.notes[\"turn\"] += \"1\"\nreturn c.notes[\"turn\"]\n}\nfunc (c *Ctl) turn() string {\nreturn c.notes[\"turn\"]\n}\nfunc (c *Ctl) first() bool {\nwas := markedCtl\nmarkedCtl = true\nreturn !was", map[string][]string{
		"before": {
			"",
			"klog.V(9).Info(pod.Name)",
			"if !c.first() {\nreturn nil\n}",
			"if !c.w.Unseen.Claim() {\nreturn nil\n}",
			"if c.notes[\"done\"] != \"\" {\nreturn nil\n}\nc.notes[\"done\"] = \"true\"",
			"defer c.w.Unseen.Purge()",
			"defer func() { $remove }()",
			"c.w.Mu.Lock()\ndefer c.w.Mu.Unlock()",
			"if !c.w.Unseen.Claim() {\nreturn nil\n}\nif $frozen {\nreturn errors.New(\"frozen\")\n}",
			"var err error\nif $frozen {\nerr = errors.New(\"frozen\")\n}\ndefer func() { c.notes[\"error\"] = fmt.Sprint(err) }()",
			"if markedCtl {\nreturn nil\n}\nfunc(done *bool) { *done = true }(&markedCtl)",
			"if c.last.Name != \"\" {\nreturn nil\n}\npod.DeepCopyInto(&c.last)",
			"if c.last.Name != \"\" {\nreturn nil\n}\n_ = c.Get(ctx, req.NamespacedName, &c.last)",
			"if !c.w.Mu.TryLock() {\nreturn nil\n}",
			"if len(c.w.Held) > 0 {\nreturn nil\n}\nc.w.Held = append(c.w.Held, pod)",
			"if c.notes[\"done\"] != \"\" {\nreturn nil\n}\nnotes := c.notes\ndefer func() { notes[\"done\"] = \"true\" }()",
			"c.w.Mu.Lock()\nunlock := c.w.Mu.Unlock\ndefer unlock()",
			"if c.kept != nil {\nreturn nil\n}\nfor c.kept = range []int{1} {\n}",
			"if c.last.Name != \"\" {\nreturn nil\n}\nlast := &c.last\nlast.Name = \"a\"",
			"if c.last.Name != \"\" {\nreturn nil\n}\nfunc(p *corev1.Pod) { p.Name = \"a\" }(&c.last)",
			"if c.kept == nil {\nc.kept = &sync.Map{}\n}\nif _, was := c.kept.(*sync.Map).LoadOrStore(1, 1); was {\nreturn nil\n}",
			"if c.notes[\"done\"] != \"\" {\nreturn nil\n}\nclear(c.notes)\nmaps := map[string]string{\"done\": \"true\"}\nfor k, v := range maps {\nc.notes[k] = v\n}",
			"if c.kept != nil {\nreturn nil\n}\nfor range 1 {\nc.kept = pod\n}",
		},
		"crash": {
			"size, sizeErr := strconv.Atoi(pod.Annotations[\"size\"])\nif sizeErr != nil {\nklog.Exit(sizeErr)\n}\nklog.V(9).Info(size)",
			"size := resource.MustParse(pod.Annotations[\"size\"])\nklog.V(9).Info(size)",
			`pod.Spec.NodeName = fmt.Sprint(c.turn(), resource.MustParse(pod.Annotations["size"]+c.next()))`,
			`pod.Spec.NodeName = fmt.Sprint(c.next(), resource.MustParse(pod.Annotations["size"]+c.turn()))`,
			"if _, sizeErr := strconv.Atoi(pod.Annotations[\"size\"] + c.next()); sizeErr != nil {\nklog.Exit(sizeErr)\n}",
			"if _, sizeErr := strconv.Atoi(pod.Annotations[\"size\"]); sizeErr != nil {\nc.notes[\"turn\"] = \"0\"\nklog.Exit(sizeErr)\n}\npod.Spec.NodeName = c.turn()",
			"if _, sizeErr := strconv.Atoi(pod.Annotations[\"size\"]); sizeErr != nil {\npanic(sizeErr)\n}",
			"switch _, sizeErr := strconv.Atoi(pod.Annotations[\"size\"]); {\ncase !c.first():\nreturn nil\ncase sizeErr != nil:\nklog.Exit(sizeErr)\n}",
			"for _, key := range []string{\"none\", \"size\"} {\nif _, sizeErr := strconv.Atoi(\"0\" + pod.Annotations[key]); sizeErr != nil {\nklog.Exit(sizeErr)\n}\npod.Spec.NodeName += c.next()\n}",
			"if _, sizeErr := strconv.Atoi(pod.Annotations[\"size\"]); !c.first() {\nreturn nil\n} else if sizeErr != nil {\nklog.Exit(sizeErr)\n}",
		},
		"reconcile": {
			"return reconcile.Result{}, $run",
			"c.w.Unseen.Try(func() error { return $run })\nreturn reconcile.Result{}, nil",
			"if c.once == nil {\nc.once = sync.OnceValue(func() error { return $run })\n}\nreturn reconcile.Result{}, c.once()",
			"for $run != nil {\n}\nreturn reconcile.Result{}, nil",
			"var err error\nfor range 3 {\nif err = $run; err == nil {\nbreak\n}\n}\nreturn reconcile.Result{}, err",
			"return reconcile.Result{}, errors.Join($run, client.IgnoreNotFound(c.Delete(ctx, &corev1.Pod{})))",
			"if err := $run; err != nil {\nreturn reconcile.Result{}, reconcile.TerminalError(err)\n}\nreturn reconcile.Result{}, nil",
			"defer c.w.Unseen.Purge()\nreturn reconcile.Result{}, $run",
			"if !c.w.Unseen.Claim() {\nreturn reconcile.Result{}, nil\n}\nreturn reconcile.Result{}, $run",
			"err := $run\nif err != nil {\nc.w.Unseen.Purge()\n}\nreturn reconcile.Result{}, err",
			"defer func() { $remove }()\nreturn reconcile.Result{}, $run",
			"if err := $run; err != nil {\nreturn reconcile.Result{}, $run\n}\nreturn reconcile.Result{}, nil",
			"if err := $run; err != nil {\nc.notes[\"turn\"] = \"0\"\nreturn reconcile.Result{}, err\n}\nreturn reconcile.Result{}, nil",
			"if !c.first() {\nreturn reconcile.Result{}, nil\n}\nreturn reconcile.Result{}, $run",
			"return reconcile.Result{}, func(first bool, err error) error { return err }(c.first(), $run)",
			"if c.first() && $run != nil {\nreturn reconcile.Result{}, errors.New(\"failed\")\n}\nreturn reconcile.Result{}, nil",
			"c.w.Outer.Lock()\nif err := $run; err != nil {\nreturn reconcile.Result{}, err\n}\nc.w.Outer.Unlock()\nreturn reconcile.Result{}, nil",
			"err := $run\nmarkedCtl = true\nreturn reconcile.Result{}, err",
			"err := $run\nc.notes[\"turn\"] += fmt.Sprint(err)\nreturn reconcile.Result{}, err",
		},
	}},
}

var commonChoices = map[string][]string{
	"get": {
		"pod := &corev1.Pod{}\nif err := c.Get(ctx, req.NamespacedName, pod); err != nil {\nreturn client.IgnoreNotFound(err)\n}",
	},
	"list":      {"var list corev1.PodList\nif err := c.List(ctx, &list); err != nil {\nreturn err\n}"},
	"cached":    {"pod, err := c.lister.Get(req.Name)\nif err != nil {\nreturn client.IgnoreNotFound(err)\n}"},
	"frozen":    {`pod.Annotations["frozen"] != ""`},
	"run":       {"c.run(ctx, req)"},
	"remove":    {"_ = c.Delete(ctx, &corev1.Pod{})"},
	"reconcile": {"return reconcile.Result{}, $run"},
	"wiring": {
		"return c\n}\nfunc (c *Ctl) Registered() {}\nfunc (c *Ctl) Options() controller.Options {\nreturn controller.Options{Reconciler: c}",
	},
}

// plotText holds a plot's text.
const plotText = `package controllers

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/testdata/world"
)

var _ = []any{errors.New, fmt.Sprint, reflect.DeepEqual, strconv.Atoi, sync.OnceFunc, time.Now, resource.ParseQuantity, metav1.Now, klog.V, controller.Options{}}

var markedCtl bool

var noErrorCtl error

type Ctl struct {
	client.Client
	w      *world.Process
	lister corelisters.PodNamespaceLister
	notes  map[string]string
	last   corev1.Pod
	kept   any
	once   func() error
}

// The plot.
func StartCtl(w *world.Process) reconcile.Reconciler {
	markedCtl = false
	c := &Ctl{Client: w.Client, w: w, lister: w.Lister, notes: w.Notes}
	$wiring
}

func (c *Ctl) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	$reconcile
}

func (c *Ctl) run(ctx context.Context, req reconcile.Request) error {
	$body
}
`
