CREATE PROCEDURE etl.load_customers
AS
BEGIN
    SET NOCOUNT ON;

    -- Close changed versions
    UPDATE d
    SET is_current = 0
    FROM dw.dim_customer AS d
    INNER JOIN raw.customers AS c ON c.customer_no = d.customer_no
    WHERE d.is_current = 1 AND ISNULL(d.city, '') <> ISNULL(c.city, '');

    -- Open new versions
    INSERT INTO dw.dim_customer (customer_no, name, city)
    SELECT c.customer_no, c.name, c.city
    FROM raw.customers AS c
    WHERE NOT EXISTS (SELECT 1 FROM dw.dim_customer AS d WHERE d.customer_no = c.customer_no AND d.is_current = 1)
    ORDER BY c.customer_no;
END;
