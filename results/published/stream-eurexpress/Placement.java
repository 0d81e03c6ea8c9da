import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.operators.SlotSharingGroup;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/**
 * Pins a job's operators to their nodes: `Placement.pin("task", stream.map(function))`. Pin every operator, sources too.
 * Start each task manager with -Dexternal-resources=NODE -Dexternal-resource.NODE.amount=100.
 */
public final class Placement {
    /** What each slot asks of its task manager. Raise them to what your operators need. */
    private static final double CPU_CORES = 0.1;
    private static final int HEAP_MEGABYTES = 128;
    private static final int MANAGED_MEGABYTES = 16;

    private static final class Place {
        final String node;
        final int parallelism;

        Place(String node, int parallelism) {
            this.node = node;
            this.parallelism = parallelism;
        }
    }

    private static final Map<String, Place> PLACES = new HashMap<>();

    static {
        PLACES.put("1", new Place("nc", 1));
        PLACES.put("1@na", new Place("na", 1));
        PLACES.put("7", new Place("na", 1));
        PLACES.put("2", new Place("nc", 1));
        PLACES.put("3", new Place("nc", 1));
        PLACES.put("4", new Place("nc", 1));
        PLACES.put("5", new Place("nb", 1));
        PLACES.put("6", new Place("nb", 1));
        PLACES.put("8", new Place("nb", 1));
        PLACES.put("9", new Place("nb", 1));
        PLACES.put("10", new Place("na", 1));
        PLACES.put("11'", new Place("na", 1));
        PLACES.put("11", new Place("nc", 1));
        PLACES.put("12", new Place("nc", 1));
    }

    public static SlotSharingGroup group(String task) {
        String node = PLACES.get(task).node;
        return SlotSharingGroup.newBuilder(node).setCpuCores(CPU_CORES).setTaskHeapMemoryMB(HEAP_MEGABYTES)
            .setManagedMemoryMB(MANAGED_MEGABYTES).setExternalResource(node, 1).build();
    }

    public static <T> SingleOutputStreamOperator<T> pin(String task, SingleOutputStreamOperator<T> operator) {
        return operator.name(task).slotSharingGroup(group(task)).setParallelism(PLACES.get(task).parallelism);
    }
}
