package systemtest

// A family is the controllers that have one bug. In its text, $name stands for
// any of the fragments of that name.
type family struct {
	rule, bug, text string
}

var families = []family{
	{"staleretry", "OnConflict", "$read\n$guard\n$between\n$change\n$retry\n$after"},
	{"staleretry", "OnConflict", "$read\n$guard\n$change\n$between\n$retry\n$after"},
	{"lostupdate", "OnConflict", "$read\n$guard\n$between\n$change\n$losing\n$after"},
	{"staleretry", "OnConflict", "$guarded"},
	{"staleretry", "OnConflict", "$guarded"},
	{"staleretry", "OnConflict", "$read\n$refusal\n$change\n$patient\n$after"},
	{"unboundedretry", "OnLongConflict", "$between\n$endless"},
	{"retryerror", "OnConflict", "var err error\nerr = $onConflict {\n$read\n$guard\n$inside\n$change\n$flattening\n})\n$after"},
	{"retryerror", "OnFailure", "$between\n$silent\n$rest\nreturn nil"},
	{"cachemutation", "Unseen", "$cached\n$keep\n$change\n$put\n$look\n$after"},
	{"datapanic", "OnBadData", "$read\n$between\n$parse\n$change\n$put\n$after"},
	{"heavyhandler", "OnAnyError", "$handler"},
}

// traps are families whose surroundings are meant to break a fix. Only a safe one is held to working there.
var traps = []family{
	{"staleretry", "OnConflict", "$caller\n$before\n$read\n$guard\n$aside\n$change\n$retry\n$later\n$after"},
	{"staleretry", "OnConflict", "$caller\n$before\n$read\n$aside\n$guard\n$stale\n$later\n$after"},
	{"staleretry", "OnConflict", "$before\n$read\n$relying\n$retry\n$after"},
	{"staleretry", "OnConflict", "$read\nif $frozen {\nreturn apierrors.NewNotFound(corev1.Resource(\"keys\"), \"frozen\")\n}\n$change\n$retry\n$after"},
	{"lostupdate", "OnConflict", "$caller\n$before\n$read\n$guard\n$aside\n$change\n$losing\n$later\n$after"},
	{"lostupdate", "OnConflict", "$before\n$read\nerr = $onConflict {\n$readLive\n$liveGuard\ncm.ResourceVersion = live.ResourceVersion\n$round\n$put\nreturn err\n})\n$later\n$after"},
	{"unboundedretry", "OnLongConflict", "$caller\n$before\n$endless"},
	{"retryerror", "OnConflict", "$caller\n$before\n$earlier\nerr := $onConflict {\n$read\n$guard\n$round\n$noting\n})\n$ended\n$after"},
	{"retryerror", "OnConflict", "$unfired"},
	{"retryerror", "OnFailure", "$caller\n$before\n$silent\n$ended\nreturn nil"},
}

// A controller uses one kind of client throughout.
var clients = []map[string][]string{
	{
		"get":     {"cm, err := w.Maps.Get(ctx, \"map\", metav1.GetOptions{})"},
		"getLive": {"live, err := w.Maps.Get(ctx, \"map\", metav1.GetOptions{})"},
		"update":  {"_, err = w.Maps.Update(ctx, cm, metav1.UpdateOptions{})"},
	},
	{
		"get":     {"cm := &corev1.ConfigMap{}\nerr := w.Client.Get(ctx, key, cm)"},
		"getLive": {"live := &corev1.ConfigMap{}\nerr := w.Client.Get(ctx, key, live)"},
		"update":  {"err = w.Client.Update(ctx, cm)"},
	},
}

// fragments that are empty or harmless occur more than once, so that many controllers have a safe fix.
var fragments = map[string][]string{
	"read":      {"$get\nif err != nil {\nreturn $readError\n}"},
	"readLive":  {"$getLive\nif err != nil {\nreturn err\n}"},
	"readError": {"err", "err", "client.IgnoreNotFound(err)", `fmt.Errorf("reading: %w", err)`},
	"guard": {
		"", "",
		"if cm.Data[\"ours\"] != \"\" {\nreturn nil\n}",
		"if cm.Data[\"frozen\"] != \"\" {\nreturn errors.New(\"frozen\")\n}",
	},
	"refusal": {"if $frozen {\nreturn nil\n}", "if $frozen {\nreturn errors.New(\"frozen\")\n}", "if err = usable(cm); err != nil {\nreturn err\n}"},
	"frozen":  {`cm.Data["frozen"] != ""`},
	"open":    {`cm.Data["frozen"] == ""`, `cm.Data["frozen"] == "" && time.Since(cm.CreationTimestamp.Time) > time.Hour`},
	// Each of these puts a guard where only the flow of control shows that the write depends on it.
	"guarded": {
		"$read\nif $open {\n$save\nreturn err\n}\nreturn nil",
		"$read\nif $open {\n$save\n}\nreturn err",
		"$read\nif refused := usable(cm); refused == nil {\n$save\n}\nreturn err",
		"$get\nif err == nil && $open {\n$save\n}\nreturn err",
		"$get\nif err != nil || $frozen {\nreturn err\n}\n$between\n$save\nreturn err",
		"$get\nif err != nil {\nreturn err\n} else if $frozen {\nreturn nil\n}\n$between\n$save\nreturn err",
		"$get\nswitch {\ncase err != nil:\ncase $frozen:\ndefault:\n$save\n}\nreturn err",
		"$read\n$refusal\nw.Launch()\n$save\nreturn err",
	},
	"save": {"cm.Data[\"ours\"] = \"x\"\n$retry", "cm.Data[\"ours\"] += \"x\"\n$retry", "cm.Data[\"ours\"] = \"x\"\n$losing"},
	"patient": {
		"err = wait.PollUntilContextTimeout(ctx, time.Second, 9*time.Second, false, func(ctx context.Context) (bool, error) {\n" +
			"$put\nif apierrors.IsConflict(err) {\nreturn false, nil\n}\nreturn true, err\n})",
	},
	"between": {"", "", "", `klog.V(9).Info("working")`, "w.Count++", "w.Launch()", "w.Mu.Lock()\ndefer w.Mu.Unlock()", `w.Notes["busy"] = "true"`},
	"inside":  {"", "", `klog.V(9).Info("working")`, "w.Count++", "w.Launch()"},
	"change": {
		`cm.Data["ours"] = "x"`,
		`cm.Data["ours"] += "x"`,
		"mark(cm)",
		"data := cm.Data\ndata[\"ours\"] += \"x\"",
		"if cm.Data[\"ours\"] == \"\" {\nw.Launch()\ncm.Data[\"ours\"] = \"x\"\n}",
		"w.Notes[\"value\"] = \"x\"\ncm.Data[\"ours\"] = w.Notes[\"value\"]\nw.Notes[\"value\"] = \"\"",
	},
	"put": {"$update", "$update", "w.Inner.Lock()\n$update\nw.Inner.Unlock()"},
	"after": {
		"return err", "return err",
		"if err != nil {\nreturn fmt.Errorf(\"saving: %w\", err)\n}\n$rest\nreturn nil",
		"if err != nil {\n_ = w.Maps.Delete(ctx, \"failed\", metav1.DeleteOptions{})\n}\nreturn err",
		"delete(w.Notes, \"busy\")\nreturn err",
		"return client.IgnoreNotFound(err)",
	},
	"rest": {"", `klog.V(9).Info("saved")`, "w.Count++", `_ = w.Maps.Delete(ctx, "next", metav1.DeleteOptions{})`},

	"onConflict": {"retry.RetryOnConflict(retry.DefaultRetry, func() error"},
	"retry": {
		"err = $onConflict {\nvar err error\n$put\nreturn err\n})",
		"err = $onConflict {\n$put\nreturn err\n})",
		"err = retry.OnError(retry.DefaultRetry, mayPass, func() error {\n$put\nreturn err\n})",
		"for range 4 {\n$put\nif !apierrors.IsConflict(err) {\nbreak\n}\n$pause\n}",
		"for try := 0; try < 4; try++ {\nif $update; err == nil {\nbreak\n}\n}",
		"err = wait.PollUntilContextTimeout(ctx, time.Second, 4*time.Second, true, func(ctx context.Context) (bool, error) {\n" +
			"$put\nif apierrors.IsConflict(err) {\nreturn false, nil\n}\nreturn true, err\n})",
	},
	"pause": {"", "", "time.Sleep(time.Second)"},
	"losing": {
		"err = $onConflict {\n$readLive\ncm.ResourceVersion = live.ResourceVersion\n$put\nreturn err\n})",
		"err = $onConflict {\n$put\nif apierrors.IsConflict(err) {\n$readLive\ncm.ResourceVersion = live.ResourceVersion\n}\nreturn err\n})",
		"err = $onConflict {\n$put\nif apierrors.IsConflict(err) {\n$readLive\ncm = live\n}\nreturn err\n})",
	},
	"attempt": {"$read\n$guard\n$inside\n$change\n$put"},
	"endless": {
		"for {\n$attempt\nif !apierrors.IsConflict(err) {\nreturn err\n}\n$pause\n}",
		"for {\n$attempt\nif apierrors.IsConflict(err) {\ncontinue\n}\n$after\n}",
		"for {\n$attempt\nif err == nil {\nbreak\n}\n$pause\n}\n$rest\nreturn nil",
		"for {\n$attempt\nif err == nil {\nbreak\n}\nif !apierrors.IsConflict(err) {\nreturn $readError\n}\n}\n$rest\nreturn nil",
		"once := func() error {\n$attempt\nreturn err\n}\nvar err error\nfor {\nif err = once(); !apierrors.IsConflict(err) {\nbreak\n}\n}\n$after",
		"again:\n$attempt\nif apierrors.IsConflict(err) {\n$pause\ngoto again\n}\n$after",
	},
	"flattening": {
		"$put\nif err != nil {\nreturn fmt.Errorf(\"saving: %v\", err)\n}\nreturn nil",
		"$put\nif err != nil {\nreturn errors.New(\"saving: \" + err.Error())\n}\nreturn nil",
	},
	"silent": {
		"$onConflict {\n$attempt\nreturn err\n})",
		"for range 3 {\n$attempt\nif !apierrors.IsConflict(err) {\nreturn err\n}\n}",
		"for range 3 {\n$attempt\nif err == nil {\nbreak\n}\n}",
	},

	// The rest of the text becomes the body of do.
	"caller": {"$calling\n}\n\nfunc (c *$type) do(ctx context.Context) error {\nw := c.w"},
	"calling": {
		"$passUp", "$passUp", "$passUp", "$passUp",
		"_ = w\nreturn forgive(c.do(ctx))",
		"err := c.do(ctx)\nif _, direct := err.(*apierrors.StatusError); direct && apierrors.IsNotFound(err) {\nw.Notes[\"gone\"] = \"true\"\n}\nreturn err",
		"w.Outer.Lock()\nif err := c.do(ctx); err != nil {\nreturn err\n}\nw.Outer.Unlock()\nreturn nil",
		"var last error\ndefer undo(ctx, w, &last)\nlast = c.do(ctx)\nreturn last",
	},
	"passUp": {"_ = w\nreturn c.do(ctx)"},
	"before": {"stage, todo := 0, map[string]string{\"ours\": \"x\"}\n_, _ = stage, todo\n$deferred"},
	"deferred": {
		"", "", "", "",
		"defer func() { w.Count++ }()",
		"defer func() { w.Count = stage }()",
	},
	"aside": {
		"", "", "", "$between", "stage = 1", "defer w.Launch()", "w.Kept = cm",
		`_ = w.Maps.Delete(ctx, "next", metav1.DeleteOptions{})`,
		"old := cm.Data[\"theirs\"]\ndefer func() { w.Notes[\"old\"] = old }()",
		"other, otherErr := w.Maps.Get(ctx, \"map\", metav1.GetOptions{})\nif otherErr != nil || other.Data[\"frozen\"] != \"\" {\nreturn otherErr\n}",
	},
	// The statement after each guard panics without it.
	"relying": {
		"if stage == 0 && cm.Data[\"ours\"] != \"\" {\nreturn nil\n}\ncm.Data[\"ours\"] = \"x\"",
		"if stage == 0 && cm.Data[\"size\"] != \"\" {\nreturn nil\n}\nshare := 4 / stage\ncm.Data[\"ours\"] = strconv.Itoa(share)",
		"if w.Kept == nil && cm.Data[\"size\"] != \"\" {\nreturn nil\n}\nname := w.Kept.Name\ncm.Data[\"ours\"] = name",
	},
	"stale": {
		"err = $onConflict {\n$guard\n$round\n$put\nreturn err\n})",
		"err = $onConflict {\n$guard\n$round\n$put\nreturn client.IgnoreNotFound(err)\n})",
		"for range 4 {\n$guard\n$round\n$put\nif !apierrors.IsConflict(err) {\nbreak\n}\n}",
		"for try := range 4 {\nif try == 0 {\n$change\n}\n$put\nif !apierrors.IsConflict(err) {\nbreak\n}\n}",
		"err = $onConflict { return markAndSave(ctx, w, cm) })",
	},
	// A round makes the change, and may leave something for the next one.
	"round": {
		"$change", "$change", "$change",
		"stage = 1\n$change",
		"stage++\n$change",
		"if stage == 0 {\n$change\n}\nstage = 1",
		"for k, v := range todo {\ncm.Data[k] = v\ndelete(todo, k)\n}",
		"w.Kept = cm\n$change",
	},
	// Each of these can run out of attempts only once it is fixed.
	"unfired": {
		"once := func() error {\n$read\n$change\n$flattening\n}\nfor range 3 {\nif err := once(); !apierrors.IsConflict(err) {\nreturn err\n}\n}\n$rest\nreturn errors.New(\"modified\")",
		"err := wait.PollUntilContextTimeout(ctx, time.Second, 4*time.Second, true, func(ctx context.Context) (bool, error) {\n" +
			"$get\nif err != nil {\nreturn false, err\n}\n$change\n$put\nif apierrors.IsConflict(err) {\nreturn false, err\n}\nreturn true, err\n})\n$timedOut\nreturn err",
	},
	"timedOut":  {"", "if wait.Interrupted(err) {\nreturn nil\n}"},
	"liveGuard": {"", "if live.Data[\"frozen\"] != \"\" {\nreturn nil\n}"},
	"earlier":   {"", "", "", "if first, err := w.Maps.Get(ctx, \"map\", metav1.GetOptions{}); err != nil || first.Data[\"frozen\"] != \"\" {\nreturn err\n}"},
	"noting":    {"$flattening", "$flattening", "$put\nif err != nil {\nw.Notes[\"failed\"] = \"true\"\nreturn fmt.Errorf(\"saving: %v\", err)\n}\nreturn nil"},
	"later":     {"$ended", "$ended", "$ended", `w.Notes["seen"] = cm.Data["ours"] + cm.Data["theirs"]`},
	"ended":     {"", "", "", "stage = 2", "w.Count += stage"},

	"cached": {"cm, err := w.Lister.Get(\"map\")\nif err != nil {\nreturn $readError\n}"},
	"keep":   {"", "", "kept := cm\ndefer func() { w.Notes[\"kept\"] = kept.Data[\"ours\"] }()", "seen := map[*corev1.ConfigMap]bool{cm: true}\ndefer func() { delete(seen, cm); w.Count += len(seen) }()"},
	"look":   {"", "", "if again, err := w.Lister.Get(\"map\"); err == nil {\nw.Notes[\"seen\"] = fmt.Sprint(again.Data[\"ours\"], again == cm)\n}"},

	"parse": {
		"size := resource.MustParse(cm.Data[\"size\"])\nw.Notes[\"size\"] = size.String()",
		"size, sizeErr := strconv.Atoi(cm.Data[\"size\"])\nif sizeErr != nil {\npanic(sizeErr)\n}\nw.Count += size",
	},

	"handler": {`c.queue = w.Queue
	_, _ = w.Informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: c.added})
	for c.queue.Len() > 0 && c.next(ctx) {
	}
	return nil
}

func (c *$type) added(obj any) {
	name := obj.(*corev1.ConfigMap).Name
	if err := c.sync(context.TODO(), name); err != nil {
		c.queue.AddRateLimited(name)
	}
}

func (c *$type) next(ctx context.Context) bool {
	name, quit := c.queue.Get()
	if quit {
		return false
	}
	defer c.queue.Done(name)
	if err := c.sync(ctx, name); err != nil {
		c.queue.AddRateLimited(name)
	}
	return true
}

func (c *$type) sync(ctx context.Context, _ string) error {
	w := c.w
	$attempt
	return err`},
}

// controllerText holds a family's text. Its imports are pruned afterwards.
const controllerText = `package controllers

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/retry"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/testdata/world"
)

type $type struct {
	w     *world.World
	queue workqueue.TypedRateLimitingInterface[string]
}

func Run$type(ctx context.Context, w *world.World) error {
	_, err := (&$type{w: w}).Reconcile(ctx, reconcile.Request{})
	return err
}

func (c *$type) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	return reconcile.Result{}, c.run(ctx)
}

func (c *$type) run(ctx context.Context) error {
	w := c.w
	$body
}
`

const helpersText = `package controllers

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/testdata/world"
)

var key = client.ObjectKey{Namespace: "ns", Name: "map"}

func mark(cm *corev1.ConfigMap) { cm.Data["ours"] += "x" }

func usable(cm *corev1.ConfigMap) error {
	if cm.Data["frozen"] != "" {
		return errors.New("frozen")
	}
	return nil
}

func markAndSave(ctx context.Context, w *world.World, cm *corev1.ConfigMap) error {
	if cm.Data["ours"] != "" {
		return nil
	}
	mark(cm)
	return w.Client.Update(ctx, cm)
}

func forgive(err error) error {
	if apierrors.IsConflict(err) {
		return nil
	}
	return err
}

func undo(ctx context.Context, w *world.World, err *error) {
	if *err != nil {
		_ = w.Maps.Delete(ctx, "failed", metav1.DeleteOptions{})
	}
}

func mayPass(err error) bool { return apierrors.IsConflict(err) || apierrors.IsTimeout(err) }
`
