package harness

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Clients reach the API server.
type Clients struct {
	Config    *rest.Config
	Clientset kubernetes.Interface
	Client    client.Client
}

// A Cluster is one test's namespace on the API server.
type Cluster struct {
	Namespace string
	// Clients are for the code under test: their requests are intercepted.
	Clients
	// Direct is for the test itself and for the rival writer.
	Direct Clients

	mu        sync.Mutex
	intercept func(*http.Request) *apierrors.StatusError
	writes    int
	rival     func(write int)
}

// New creates a namespace for the test.
func New(t *testing.T) *Cluster {
	t.Helper()
	direct, err := clientcmd.BuildConfigFromFlags("", os.Getenv(kubeconfigVar))
	require.NoError(t, err)
	direct.QPS = -1
	c := &Cluster{Direct: connect(t, direct)}
	intercepted := rest.CopyConfig(direct)
	intercepted.Wrap(func(next http.RoundTripper) http.RoundTripper { return transport{c, next} })
	c.Clients = connect(t, intercepted)

	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "e2e-"}}
	require.NoError(t, c.Direct.Client.Create(t.Context(), ns))
	c.Namespace = ns.Name
	return c
}

func connect(t *testing.T, config *rest.Config) Clients {
	clientset, err := kubernetes.NewForConfig(config)
	require.NoError(t, err)
	c, err := client.New(config, client.Options{})
	require.NoError(t, err)
	return Clients{config, clientset, c}
}

// BeforeWrite has rival run to its end just before each write of the code under
// test is sent. Writes are numbered from 1.
func (c *Cluster) BeforeWrite(rival func(write int)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rival = rival
}

// Intercept has f see each request of the code under test. It may block to
// delay the request; if it returns an error, that is the server's reply.
func (c *Cluster) Intercept(f func(*http.Request) *apierrors.StatusError) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.intercept = f
}

// Writes returns the number of writes that the code under test has attempted.
func (c *Cluster) Writes() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.writes
}

type transport struct {
	cluster *Cluster
	next    http.RoundTripper
}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	c, isWrite := t.cluster, req.Method != http.MethodGet
	c.mu.Lock()
	if isWrite {
		c.writes++
	}
	write, rival, intercept := c.writes, c.rival, c.intercept
	c.mu.Unlock()

	if isWrite && rival != nil {
		rival(write)
	}
	if intercept != nil {
		if failure := intercept(req); failure != nil {
			return reply(req, failure.Status())
		}
	}
	return t.next.RoundTrip(req)
}

func reply(req *http.Request, status metav1.Status) (*http.Response, error) {
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	body, err := json.Marshal(status)
	if err != nil {
		return nil, err
	}
	return &http.Response{
		StatusCode: int(status.Code),
		Header:     http.Header{"Content-Type": {"application/json"}},
		Body:       io.NopCloser(bytes.NewReader(body)),
		Request:    req,
	}, nil
}
