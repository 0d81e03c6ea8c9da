import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.accumulators.LongMaximum;
import org.apache.flink.api.common.accumulators.LongMinimum;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.operators.SlotSharingGroup;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/**
 * Runs the pipeline of the resource `pipeline.txt`. Its first line has the items, and `burn` or `wait`. Each other line is
 * an operator: its name and its node in Base64, its nanoseconds, its cores, and the number and bytes of each receiver.
 */
public final class StreamJob {
    public static void main(String[] arguments) throws Exception {
        var text = new InputStreamReader(StreamJob.class.getResourceAsStream("/pipeline.txt"), StandardCharsets.UTF_8);
        var lines = new BufferedReader(text).lines().map(line -> line.split(" ")).toArray(String[][]::new);
        var environment = StreamExecutionEnvironment.getExecutionEnvironment();
        // Unchained, each operator is a vertex whose place and records the REST API reports.
        environment.setParallelism(1).disableOperatorChaining().setBufferTimeout(2);
        Map<String, SlotSharingGroup> groups = new HashMap<>();
        Map<Integer, List<DataStream<byte[]>>> inputs = new HashMap<>();
        for (int number = 0; number < lines.length - 1; number++) {
            String[] words = lines[number + 1];
            String name = decoded(words[0]);
            var group = groups.computeIfAbsent(decoded(words[1]), node -> SlotSharingGroup.newBuilder(node)
                .setCpuCores(0.1).setTaskHeapMemoryMB(128).setExternalResource(node, 1).build());
            var feeders = inputs.getOrDefault(number, List.of());
            var operator = new Operator(number, words, Math.max(feeders.size(), 1), lines[0][1].equals("burn"));
            SingleOutputStreamOperator<byte[]> stream;
            if (feeders.isEmpty()) {
                stream = environment.fromSequence(0, Long.parseLong(lines[0][0]) - 1).name("items " + number)
                    .slotSharingGroup(group).map(item -> record(item, 0)).returns(BYTES).name("records " + number)
                    .slotSharingGroup(group).process(operator);
            } else {
                stream = feeders.stream().reduce((all, next) -> all.union(next)).get().process(operator);
            }
            stream.name("operator " + number + " " + name).slotSharingGroup(group);
            for (int word = 4; word < words.length; word += 2) {
                var output = stream.getSideOutput(new OutputTag<>(words[word], BYTES));
                inputs.computeIfAbsent(Integer.parseInt(words[word]), receiver -> new ArrayList<>()).add(output);
            }
        }
        environment.execute("darwinflow");
    }

    static final PrimitiveArrayTypeInfo<byte[]> BYTES = PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;

    static String decoded(String word) {
        return new String(Base64.getDecoder().decode(word), StandardCharsets.UTF_8);
    }

    static byte[] record(long item, int bytes) {
        return ByteBuffer.allocate(Math.max(bytes, Long.BYTES)).putLong(item).array();
    }

    /** As in the model, a task manager works for one operator at a time, and for the oldest item first. */
    static final class Turns {
        private static final PriorityQueue<Long> waiting = new PriorityQueue<>();
        private static boolean isTaken;

        static synchronized void take(long ticket) throws InterruptedException {
            waiting.add(ticket);
            while (isTaken || waiting.peek() != ticket) {
                Turns.class.wait();
            }
            waiting.poll();
            isTaken = true;
        }

        static synchronized void giveBack() {
            isTaken = false;
            Turns.class.notifyAll();
        }
    }

    static final class Operator extends ProcessFunction<byte[], byte[]> {
        private static final long serialVersionUID = 1;
        private final int number;
        private final String[] words;
        private final int inputs;
        private final boolean burns;
        private final HashMap<Long, Integer> arrived = new HashMap<>();
        private final LongCounter items = new LongCounter();
        private final LongMinimum first = new LongMinimum();
        private final LongMaximum last = new LongMaximum();
        private transient ExecutorService cores;

        Operator(int number, String[] words, int inputs, boolean burns) {
            this.number = number;
            this.words = words;
            this.inputs = inputs;
            this.burns = burns;
        }

        @Override
        public void open(OpenContext context) {
            cores = Executors.newCachedThreadPool();
            getRuntimeContext().addAccumulator("items " + number, items);
            getRuntimeContext().addAccumulator("first", first);
            getRuntimeContext().addAccumulator("last", last);
        }

        @Override
        public void close() {
            cores.shutdownNow();
        }

        @Override
        public void processElement(byte[] record, Context context, Collector<byte[]> unused) throws Exception {
            long item = ByteBuffer.wrap(record).getLong();
            if (arrived.merge(item, 1, Integer::sum) < inputs) {
                return;
            }
            arrived.remove(item);
            Turns.take(item << 20 | number);
            try {
                first.add(System.currentTimeMillis());
                work(Long.parseLong(words[2]), Integer.parseInt(words[3]));
            } finally {
                Turns.giveBack();
            }
            for (int word = 4; word < words.length; word += 2) {
                context.output(new OutputTag<>(words[word], BYTES), record(item, Integer.parseInt(words[word + 1])));
            }
            items.add(1);
            last.add(System.currentTimeMillis());
        }

        private void work(long nanoseconds, int parts) throws Exception {
            if (!burns) {
                for (long end = System.nanoTime() + nanoseconds; System.nanoTime() < end && !isCancelled(); ) {
                    LockSupport.parkNanos(Math.min(end - System.nanoTime(), TimeUnit.MILLISECONDS.toNanos(100)));
                }
            } else if (parts == 1) {
                burn(nanoseconds);
            } else {
                Callable<Long> part = () -> burn(nanoseconds);
                for (Future<Long> done : cores.invokeAll(Collections.nCopies(parts, part))) {
                    done.get();
                }
            }
        }

        private static boolean isCancelled() {
            return Thread.currentThread().isInterrupted();
        }

        /** Counts the thread's own CPU time, so that a crowded machine does not make the work less. */
        private static long burn(long nanoseconds) {
            ThreadMXBean threads = ManagementFactory.getThreadMXBean();
            long end = threads.getCurrentThreadCpuTime() + nanoseconds;
            while (threads.getCurrentThreadCpuTime() < end && !isCancelled()) {
                Thread.onSpinWait();
            }
            return end;
        }
    }
}
