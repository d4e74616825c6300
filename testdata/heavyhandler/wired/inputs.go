package wired

import (
	"net/http"

	"k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"

	"example.com/testdata/heavyhandler/operator"
)

func cachedReader(mgr ctrl.Manager) *operator.Reconciler {
	return &operator.Reconciler{Client: mgr.GetClient(), Reader: mgr.GetClient(), Uncached: mgr.GetAPIReader()}
}

func liveReader(mgr ctrl.Manager) *operator.Reconciler {
	return &operator.Reconciler{
		Client: mgr.GetClient(),
		Reader: mgr.GetAPIReader(), // want "^with this value, map func `operator.Reconciler.users` reads from the API server ..podsIn → Reader.List"
	}
}

type webhook struct{ url string }

func (w webhook) Notify(text string) { _, _ = http.Get(w.url + text) }

type console struct{}

func (console) Notify(text string) { println(text) }

func notifiers(informer cache.SharedInformer) {
	operator.Announce(informer, console{})
	operator.AnnounceLater(informer, webhook{})
	operator.Announce(informer, webhook{}) // want "the add handler in `operator.Announce` makes an HTTP request ..webhook.Notify → http.Get"
}
