<topology><object type="L3Cache" cache_size="4096" depth="3"/></topology>
