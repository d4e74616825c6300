package queue

import (
	"os"

	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

// proxy rewrites its whole configuration, whatever has changed.
type proxy struct {
	services cache.SharedInformer
}

func newProxy(services cache.SharedInformer) (*proxy, error) {
	p := &proxy{services: services}
	_, err := services.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(any) { p.rewrite() }, // want `file I/O`
		UpdateFunc: func(old, latest any) {
			if old != latest {
				p.rewrite() // want `file I/O`
				return
			}
			klog.Info("Nothing has changed")
		},
		DeleteFunc: func(any) { p.rewrite() }, // want `file I/O`
	})
	return p, err
}

func (p *proxy) Run(stop <-chan struct{}) {
	defer klog.Flush()
	go p.services.Run(stop)
	if !cache.WaitForCacheSync(stop, p.services.HasSynced) {
		return
	}
	<-stop
}

func (p *proxy) rewrite() {
	var config []byte
	for _, key := range p.services.GetStore().ListKeys() {
		config = append(config, key+"\n"...)
	}
	if err := os.WriteFile("proxy.conf", config, 0o600); err != nil {
		klog.ErrorS(err, "Writing the configuration")
	}
}
