// Package fix holds the faults whose fixes are compared with golden files.
package fix

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"regexp"
	"strconv"
	"sync"
	"text/template"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/testdata/datapanic/api"
)

func Declared(b *api.Backup) (int64, error) {
	// The size is in bytes.
	size := resource.MustParse(b.Spec.Size) // want `.resource\.MustParse. is given cluster data in .b\.Spec\.Size.`
	return size.Value(), nil
}

func TwoInLiteral(node *corev1.Node) (corev1.ResourceList, error) {
	return corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse(node.Annotations["spare-cpu"]),    // want `.resource\.MustParse. is given cluster data in .node\.Annotations\["spare-cpu"\].`
		corev1.ResourceMemory: resource.MustParse(node.Annotations["spare-memory"]), // want `.resource\.MustParse. is given cluster data in .node\.Annotations\["spare-memory"\].`
	}, nil
}

func ErrorStillNeeded(b *api.Backup) (*regexp.Regexp, error) {
	_, err := os.Stat("/etc/patterns")
	re := regexp.MustCompile(b.Spec.Format) // want `.regexp\.MustCompile. is given cluster data in .b\.Spec\.Format.`
	return re, err
}

func ErrorDeclaredLater(b *api.Backup) (*regexp.Regexp, error) {
	re := regexp.MustCompile(b.Spec.Format) // want `.regexp\.MustCompile. is given cluster data in .b\.Spec\.Format.`
	err := os.Remove("/etc/patterns")
	return re, err
}

func OnlyIfSet(b *api.Backup) (bool, error) {
	if b.Spec.Format != "" && regexp.MustCompile(b.Spec.Format).MatchString(b.Name) { // want `.regexp\.MustCompile. is given cluster data in .b\.Spec\.Format.`
		return true, nil
	}
	return false, nil
}

func OnlyIfUnmatched(b *api.Backup) (bool, error) {
	return b.Spec.Format == "" || regexp.MustCompile(b.Spec.Format).MatchString(b.Name), nil // want `.regexp\.MustCompile. is given cluster data in .b\.Spec\.Format.`
}

func AfterAnotherCall(b *api.Backup) error {
	fmt.Println(os.Getpid(), resource.MustParse(b.Spec.Size)) // want `.resource\.MustParse. is given cluster data in .b\.Spec\.Size.`
	return nil
}

func Template(cm *corev1.ConfigMap) error {
	page := template.Must(template.New("page").Parse(cm.Data["page"])) // want `.template\.Must. is given cluster data`
	return page.Execute(os.Stdout, nil)
}

type Members struct {
	mu      sync.Mutex
	clients map[string]kubernetes.Interface
}

func (m *Members) UnlockDeferred(secret *corev1.Secret) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.clients[secret.Name] = kubernetes.NewForConfigOrDie(&rest.Config{Host: string(secret.Data["host"])}) // want `.kubernetes\.NewForConfigOrDie. is given cluster data in .&rest\.Config\{…\}.`
	return nil
}

func (m *Members) LockHeld(secret *corev1.Secret) error {
	m.mu.Lock()
	m.clients[secret.Name] = kubernetes.NewForConfigOrDie(&rest.Config{Host: string(secret.Data["host"])}) // want `.kubernetes\.NewForConfigOrDie. is given cluster data in .&rest\.Config\{…\}.`
	m.mu.Unlock()
	return nil
}

func (m *Members) LockHeldSometimes(secret *corev1.Secret, shared bool) error {
	if shared {
		m.mu.Lock()
	}
	m.clients[secret.Name] = kubernetes.NewForConfigOrDie(&rest.Config{Host: string(secret.Data["host"])}) // want `.kubernetes\.NewForConfigOrDie. is given cluster data in .&rest\.Config\{…\}.`
	if shared {
		m.mu.Unlock()
	}
	return nil
}

func FatalThenReturn(pod *corev1.Pod) (int, error) {
	shard, err := strconv.Atoi(pod.Labels["shard"])
	if err != nil {
		log.Fatalf("shard of %s: %v\n", pod.Name, err) // want `cluster data can lead to .log\.Fatalf.`
		return 0, nil
	}
	return shard, nil
}

func PanicWithErrorThatMayBeNil(pod *corev1.Pod) (int, error) {
	shard, err := strconv.Atoi(pod.Labels["shard"])
	if err != nil || shard < 0 {
		panic(err) // want `cluster data can lead to a panic`
	}
	return shard, nil
}

func PanicWithText(b *api.Backup) error {
	if b.Spec.Target == nil {
		panic("no target") // want `cluster data can lead to a panic`
	}
	return errors.ErrUnsupported
}

func errorDropped(b *api.Backup) (resource.Quantity, error) {
	return resource.MustParse(b.Spec.Size), nil // want `.resource\.MustParse. is given cluster data in .b\.Spec\.Size.`
}

func Dropper(b *api.Backup) resource.Quantity {
	size, _ := errorDropped(b)
	return size
}

func NoErrorResult(b *api.Backup) resource.Quantity {
	return resource.MustParse(b.Spec.Size) // want `.resource\.MustParse. is given cluster data in .b\.Spec\.Size.`
}

type Reconciler struct{ client.Client }

func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	var b api.Backup
	if err := r.Get(ctx, client.ObjectKey{Namespace: req.Namespace, Name: "nightly"}, &b); err != nil {
		klog.Fatal("reading the backup: ", err) // want `an error from the API server leads to .klog\.Fatal.`
	}
	if err := r.withoutReading(ctx, &b); err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{}, retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := r.Get(ctx, req.NamespacedName, &b); err != nil {
			return err
		}
		b.Spec.Max++
		utilruntime.Must(r.Update(ctx, &b)) // want `an error from the API server leads to .runtime\.Must.`
		return nil
	})
}

func (r *Reconciler) withoutReading(ctx context.Context, b *api.Backup) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		utilruntime.Must(r.Update(ctx, b)) // want `an error from the API server leads to .runtime\.Must.`
		return nil
	})
}

func InInnerBlock(pod *corev1.Pod) (int64, error) {
	shard, err := strconv.Atoi(pod.Labels["shard"])
	if err != nil {
		return 0, err
	}
	if shard > 0 {
		size := resource.MustParse(pod.Labels["size"]) // want `is given cluster data in .pod`
		return size.Value(), nil
	}
	return 0, nil
}

func FatalWithValues(pod *corev1.Pod) (int, error) {
	name := pod.Name
	shard, err := strconv.Atoi(pod.Labels["shard"])
	if err != nil {
		log.Fatalln("Bad shard of", name, err) // want `cluster data can lead to .log\.Fatalln.`
	}
	return shard, nil
}
