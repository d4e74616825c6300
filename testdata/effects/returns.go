package effects

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"
)

func (o *Operator) OnlyLogFollows(ctx context.Context, pod *corev1.Pod) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.c.Update(ctx, pod) // want "free"
	klog.Info("Done")
}

func (o *Operator) WorkFollows(ctx context.Context, pod *corev1.Pod) {
	o.c.Update(ctx, pod) // want "the call of `o.c.Delete` may be skipped"
	o.c.Delete(ctx, pod) // want "the change to `o.busy` may be skipped"
	delete(o.busy, pod.Name)
}

func (o *Operator) OtherItemsFollow(ctx context.Context, pods []*corev1.Pod) {
	for _, pod := range pods { // want "free"
		o.c.Delete(ctx, pod) // want "the call of `o.c.Delete` may be skipped"
	}
}

func (o *Operator) ReleasesLock() {
	klog.Info("Not yet") // want "may be skipped"
	o.mu.Lock()          // want "pending"
	o.leave()
}

func (o *Operator) ReleasesByFunc(hold func() func()) {
	done := hold() // want "pending"
	done()
}

func (o *Operator) ReleasesSlot() {
	o.slots <- struct{}{} // want "pending"
	<-o.slots
}

func (o *Operator) ReleasesItem() {
	key, _ := o.queue.Get() // want "pending"
	o.queue.Done(key)       // want "free"
}
